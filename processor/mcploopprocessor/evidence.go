package mcploopprocessor

// The weight of a repeat as evidence. A loop needs threshold times strong.
const (
	none = iota
	weak
	strong
)

// issuedWith reports whether the agent made both calls before it saw either result.
func (s *step) issuedWith(other *step) bool {
	if s.response != 0 {
		return s.response == other.response
	}
	return s.start < other.end && !s.sameCall(other)
}

// weigh says how much it means that s got the same result as an earlier step. now is the progress before s.
func weigh(earlier, s *step, now progress) int {
	same, learned := s.sameCall(earlier), now.news != earlier.after.news
	switch {
	case same && s.role == editing && !s.failed && s.turn == earlier.turn:
		return strong // whatever came between was undone
	case s.turn != earlier.turn || now.changes != earlier.after.changes:
		// A new prompt or a change is a reason to look again, but hardly one to make the same mistake again.
		if s.failed && (s.role.writes() || s.role == acting && !s.command) && s.sameTool(earlier) && s.place == earlier.place && (same || !s.missing || s.place != 0) {
			return weak
		}
		return none
	case same && learned && !s.failed && (s.role == changing || s.role == acting && s.bare):
		return none // such as scrolling between reads
	case same:
		return strong
	case learned:
		return none
	case s.failed && !s.bare && (!s.missing || s.command || !s.sameTool(earlier) || s.place != 0 && s.place == earlier.place):
		return strong
	case s.role.writes() || s.exact == 0 || !s.sameTool(earlier) || s.target != earlier.target:
		return none
	case s.role != reading && now.acts != earlier.after.acts:
		return none // such as edits by script, between tests
	default:
		return weighWording(earlier, s)
	}
}

// weighWording weighs a call that differs from the earlier one only in its free text.
func weighWording(earlier, s *step) int {
	common := s.bare || s.missing
	switch nearly := s.nearly(&earlier.arguments); {
	case !common && s.rephrases(&earlier.arguments) && (nearly || s.command || s.role == reading):
		return strong
	case !nearly:
		return none
	case s.operands != earlier.operands:
		// Another number or name is other work, unless the same long answer shows that it made no difference.
		if common || s.command {
			return none
		}
		return weak
	case s.bare && s.command:
		return weak
	case s.bare && !s.missing && s.role == acting:
		return none // "ok" answers anything
	default:
		return strong
	}
}
