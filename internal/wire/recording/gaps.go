package recording

import (
	"maps"
	"slices"

	"github.com/mcpotel/mcpotel/internal/wire/frame"
)

// Gaps puts one frame in the place of each run of frames that is left out on purpose, so that they do not read as lost.
type Gaps struct{ open map[string]*Entry }

// Keep returns the entries that keeps picks, which may change them. A gap is told of when it ends.
func (g *Gaps) Keep(batch []Entry, keeps func(*Entry) bool) (kept []Entry) {
	if g.open == nil {
		g.open = map[string]*Entry{}
	}
	for _, e := range batch {
		stays, gap := keeps(&e), g.open[e.Session.ID]
		if gap != nil && (stays || e.Frame.Seq != gap.Frame.Through+1) {
			kept, gap = append(kept, g.close(e.Session.ID)), nil
		}
		switch {
		case stays:
			kept = append(kept, e)
		case gap != nil:
			gap.Frame.Through, gap.Frame.Time = e.Frame.Seq, e.Frame.Time
		default:
			g.open[e.Session.ID] = &Entry{Session: e.Session, Number: e.Number,
				Frame: frame.Frame{Session: e.Session.ID, Seq: e.Frame.Seq, Through: e.Frame.Seq, Time: e.Frame.Time, Kind: frame.Omitted}}
		}
	}
	return kept
}

func (g *Gaps) close(session string) Entry {
	gap := *g.open[session]
	delete(g.open, session)
	gap.Line = string(frame.Append(nil, &gap.Frame))
	return gap
}

// Flush ends every gap.
func (g *Gaps) Flush() (gaps []Entry) {
	for _, session := range slices.Sorted(maps.Keys(g.open)) {
		gaps = append(gaps, g.close(session))
	}
	return gaps
}
