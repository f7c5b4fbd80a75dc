package mcploopprocessor

import (
	"slices"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"
)

// progress counts what could explain a call being made again.
type progress struct {
	// changes are new calls that may have changed something, and calls whose result did change.
	changes int
	// news are new calls that succeeded.
	news int
	// acts are all calls that do more than read.
	acts int
	// pauses are waits and long silences.
	pauses int
}

// chain is the steps that each repeat an earlier one, until they weigh enough to be a loop.
type chain struct {
	steps  []*step
	weight int
	loop   *loop
}

// agent is the recent calls of one run or subagent.
type agent struct {
	config *Config
	progress
	window []*step
	// wait is the latest call of a waiting tool. Those stay out of the window.
	wait     *step
	lastEnd  pcommon.Timestamp
	lastTurn digest
}

// take gives s a loop if it is part of one.
func (a *agent) take(s *step) {
	if slices.ContainsFunc(a.window, s.isCopyOf) {
		return
	}
	if a.lastEnd != 0 && s.end > a.lastEnd {
		s.delay = s.end - a.lastEnd
		if s.start > a.lastEnd && time.Duration(s.start-a.lastEnd) >= a.config.PollGap && !s.failed {
			a.pauses++
		}
	}
	s.opensTurn = s.turn != a.lastTurn
	a.lastEnd, a.lastTurn = max(a.lastEnd, s.end), s.turn
	switch s.role {
	case noting:
	case waiting:
		a.takeWait(s)
	default:
		a.takeWork(s)
	}
}

func (a *agent) takeWait(s *step) {
	a.pauses++
	if s.paced = true; a.wait != nil && !s.exempt && s.same(a.wait) && s.turn == a.wait.turn && a.news == a.wait.after.news {
		s.repeats = true
		a.extend(a.wait.chain, s, strong, a.config.WaitThreshold)
	} else {
		a.extend(new(chain), s, strong, a.config.WaitThreshold)
	}
	s.after, a.wait = a.progress, s
}

func (a *agent) takeWork(s *step) {
	s.streak = 1
	if n := len(a.window); n > 0 && s.same(a.window[n-1]) {
		s.streak += a.window[n-1].streak
	}
	if earlier, weight := a.repeated(s); earlier != nil {
		busyElsewhere := a.news > earlier.after.news && !s.failed && s.start.AsTime().Sub(earlier.end.AsTime()) >= a.config.PollGap
		s.repeats, s.paced = true, a.pauses > earlier.after.pauses || busyElsewhere || s.unfinished
		a.extend(earlier.chain, s, weight, a.config.Threshold)
	} else {
		a.extend(new(chain), s, strong, a.config.Threshold)
	}
	a.note(s)
	s.after = a.progress
	if len(a.window) >= max(a.config.Window, a.config.MaxCycle*a.config.Threshold) {
		a.window = slices.Delete(a.window, 0, 1)
	}
	if a.window = append(a.window, s); s.loop != nil {
		a.findCycle(s.loop)
	}
}

// note counts what s did that the agent had not done before.
func (a *agent) note(s *step) {
	if s.role != reading {
		a.acts++
	}
	// Another way to a known answer is no news. But a new call that acts may get the same confirmation as the last.
	known := s.same
	if !s.bare && (s.role == reading || s.repeats) {
		known = s.sameResult
	}
	if s.failed || slices.ContainsFunc(a.window, known) {
		return
	}
	if a.news++; s.role != reading || slices.ContainsFunc(a.window, s.sameCall) {
		a.changes++
	}
}

// repeated finds the latest step that s repeats, and the best evidence that its chain gives.
func (a *agent) repeated(s *step) (earlier *step, weight int) {
	if s.exempt {
		return nil, none
	}
	var siblings []*chain
	for _, other := range slices.Backward(a.window[max(0, len(a.window)-a.config.Window):]) {
		if s.issuedWith(other) {
			siblings = append(siblings, other.chain)
			continue
		}
		if !s.sameResult(other) {
			if earlier == nil && s.sameCall(other) {
				break // its result has changed since
			}
			continue
		}
		if other.exempt || earlier != nil && other.chain != earlier.chain {
			continue
		}
		if w := weigh(other, s, a.progress); w > weight {
			if weight = w; earlier == nil {
				earlier = other
			}
		}
	}
	if earlier != nil && slices.Contains(siblings, earlier.chain) {
		return earlier, none // one response is one try
	}
	return earlier, weight
}

// extend adds s to a chain, which may make that a loop or part of one.
func (a *agent) extend(c *chain, s *step, weight, threshold int) {
	s.chain, c.steps, c.weight = c, append(c.steps, s), c.weight+weight
	if c.loop == nil && c.weight >= threshold*strong {
		c.loop = a.loopSince(c.steps[0])
	}
	if c.loop != nil {
		c.loop.adopt(c)
	}
}

// loopSince returns the loop that has been going on alongside first's chain, or a new one.
func (a *agent) loopSince(first *step) *loop {
	for _, s := range slices.Backward(a.window) {
		if s == first || first.role == waiting {
			break
		}
		if s.loop != nil {
			return s.loop
		}
	}
	return newLoop(first, a.config.Threshold)
}

// findCycle adds the other calls of a cycle that ends the window.
func (a *agent) findCycle(l *loop) {
	last := len(a.window) - 1
	for period := 2; period <= a.config.MaxCycle && a.window[last].streak <= a.config.MaxCycle; period++ {
		first := last
		for first >= period && a.window[first].same(a.window[first-period]) && a.window[first].turn == a.window[first-period].turn {
			first--
		}
		cycle := a.window[max(0, first-period+1):]
		if len(cycle) <= period*(a.config.Threshold-1) || len(cycle) < 2*period || a.window[last].streak >= period {
			continue
		}
		l.adoptCycle(cycle, period)
		return
	}
}
