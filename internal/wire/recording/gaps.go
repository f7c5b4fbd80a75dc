package recording

import (
	"maps"
	"slices"

	"github.com/mcpotel/mcpotel/internal/wire/frame"
)

// Gaps puts one frame in the place of each run of frames that is left out on purpose, so that they do not read
// as lost. If a filter keeps only frames 1 and 5, what is written is 1, "omitted 2 through 4", and 5.
// The zero value is ready to use.
type Gaps struct {
	// open holds the omitted frame that each session has in the making.
	open map[string]*Entry
}

// Keep returns the entries that keeps picks, which may change them. A gap's frame is returned when the gap ends.
func (g *Gaps) Keep(batch []Entry, keeps func(*Entry) bool) []Entry {
	var kept []Entry
	for _, e := range batch {
		stays := keeps(&e)
		if gap := g.open[e.Session.ID]; gap != nil {
			// A jump in the numbers is a real loss, which the gap must not cover.
			jumps := e.Frame.Seq != gap.Frame.Through+1
			if stays || jumps {
				kept = append(kept, g.end(e.Session.ID))
			}
		}

		if stays {
			kept = append(kept, e)
		} else {
			g.omit(&e)
		}
	}
	return kept
}

// Flush ends every gap.
func (g *Gaps) Flush() []Entry {
	var gaps []Entry
	for _, session := range slices.Sorted(maps.Keys(g.open)) {
		gaps = append(gaps, g.end(session))
	}
	return gaps
}

// omit adds an entry to its session's gap, and starts that if need be.
func (g *Gaps) omit(e *Entry) {
	if g.open == nil {
		g.open = map[string]*Entry{}
	}
	gap := g.open[e.Session.ID]
	if gap == nil {
		gap = &Entry{
			Session: e.Session,
			Number:  e.Number,
			Frame:   frame.Frame{Session: e.Session.ID, Seq: e.Frame.Seq, Kind: frame.Omitted},
		}
		g.open[e.Session.ID] = gap
	}
	gap.Frame.Through = e.Frame.Seq
	gap.Frame.Time = e.Frame.Time
}

func (g *Gaps) end(session string) Entry {
	gap := *g.open[session]
	delete(g.open, session)
	gap.Line = string(frame.Append(nil, &gap.Frame))
	return gap
}
