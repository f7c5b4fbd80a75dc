package viewer

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/mcpotel/mcpotel/internal/app/report"
	"github.com/mcpotel/mcpotel/internal/app/timeline"
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/finding"
	"github.com/mcpotel/mcpotel/internal/model/run"
	"github.com/mcpotel/mcpotel/internal/model/spans"
	"github.com/mcpotel/mcpotel/internal/wire/mcp"
)

// document is what a page needs to draw a run. web/types.js mirrors it.
type document struct {
	Run       *entry         `json:"run"`
	Totals    report.Totals  `json:"totals"`
	Capture   report.Capture `json:"capture"`
	Findings  []placed       `json:"findings"`
	Calls     []row          `json:"calls"`
	Peers     []peer         `json:"peers"`
	Tools     []tool         `json:"tools"`
	Questions []question     `json:"questions"`
	Auth      []rung         `json:"auth"`
}

// row is a line of the waterfall or of the transcript. Its times are milliseconds, from the start of the run.
type row struct {
	Key    string   `json:"key"`
	At     float64  `json:"at"`
	Took   *float64 `json:"took,omitempty"`
	Server string   `json:"server,omitempty"`
	Kind   string   `json:"kind"`
	Phase  string   `json:"phase,omitempty"`
	Dir    string   `json:"dir,omitempty"`
	ID     string   `json:"id,omitempty"`
	Name   string   `json:"name,omitempty"`
	Text   string   `json:"text,omitempty"`
	Status string   `json:"status,omitempty"`
	Note   string   `json:"note,omitempty"`
	Steps  []row    `json:"steps,omitempty"`
	// User is how much of Took was the user's.
	User float64 `json:"user,omitempty"`
	// Call is the key of a frame's call, and Findings are the ids of its own.
	Call     string   `json:"call,omitempty"`
	Findings []string `json:"findings,omitempty"`
}

// placed is a finding with the keys of its calls, in order.
type placed struct {
	finding.Finding
	Calls []string `json:"calls"`
}

// peer is what one side of a server's sessions declared.
type peer struct {
	Server string `json:"server"`
	timeline.Declaration
}

type question struct {
	row
	*timeline.Elicitation
}

type rung struct {
	*timeline.AuthStep
	Call string `json:"call"`
}

// keyOf names a row in links. It is the same whenever the input is read.
func keyOf(view string, r *timeline.Row) string {
	if view == framesView && r.IsFrame() {
		return fmt.Sprint(r.Session, ".", r.First)
	}
	return r.Span.String()
}

func (a *analysis) row(view string, r *timeline.Row) row {
	out := row{
		Key: keyOf(view, r), At: spans.Millis(r.Time.Sub(a.entry.Start)), Took: r.Duration, Server: r.Server, Kind: r.Kind, Phase: r.Phase,
		Dir: r.Direction, ID: r.ID, Name: r.Name, Text: r.Text, Status: r.Status, Note: r.Remarks(),
	}
	if r.Split != nil {
		out.User = r.Split.User
	}
	if r.Kind == attr.KindQuestion && r.Elicitation != nil {
		out.Text = r.Elicitation.Message
	}
	for _, step := range r.Steps {
		out.Steps = append(out.Steps, a.row(callsView, step))
	}
	slices.SortStableFunc(out.Steps, func(a, b row) int { return cmp.Compare(a.At, b.At) })
	return out
}

// owners maps each span to the place of the call that shows it.
func (a *analysis) owners() map[string]int {
	owners := make(map[string]int, len(a.calls))
	for i, r := range a.calls {
		owners[r.Span.String()] = i
		for _, step := range r.Steps {
			owners[step.Span.String()] = i
		}
	}
	return owners
}

func (a *analysis) document() *document {
	// The entry's own names are not scrubbed.
	shown := entry{Summary: run.Summary{ID: a.entry.ID, Servers: []string{}}, Live: a.entry.Live, Stamp: a.entry.Stamp}
	for _, scrubbed := range a.report.Runs {
		if scrubbed.ID == shown.ID {
			shown.Summary = scrubbed
		}
	}
	shown.Start, shown.End = a.entry.Start, a.entry.End
	shown.Findings = len(a.report.Findings)
	d := &document{Run: &shown, Totals: a.report.Totals, Capture: a.report.Capture, Tools: a.tools,
		Findings: []placed{}, Calls: make([]row, len(a.calls)), Peers: []peer{}, Questions: []question{}, Auth: []rung{}}

	type start struct {
		server string
		at     time.Time
		line   int64
	}
	owners, starts := a.owners(), map[start]string{}
	for i, r := range a.calls {
		d.Calls[i] = a.row(callsView, r)
		d.addPeers(r)
		for _, part := range append([]*timeline.Row{r}, r.Steps...) {
			if part.HTTPStatus != 0 {
				starts[start{part.Server, part.Time, part.First}] = d.Calls[i].Key
			}
		}
	}
	for _, f := range a.report.Findings {
		var places []int
		for _, span := range a.spansOfFinding[f.ID] {
			if i, shown := owners[span]; shown {
				places = append(places, i)
			}
		}
		p := placed{f, []string{}}
		for _, i := range slices.Compact(slices.Sorted(slices.Values(places))) {
			p.Calls = append(p.Calls, d.Calls[i].Key)
		}
		d.Findings = append(d.Findings, p)
	}
	for _, r := range a.questions {
		q := question{a.row(callsView, r), r.Elicitation}
		if i, shown := owners[q.Key]; shown {
			q.Call = d.Calls[i].Key
		}
		d.Questions = append(d.Questions, q)
	}
	for _, step := range a.report.Auth {
		d.Auth = append(d.Auth, rung{step, starts[start{step.Server, step.Time, step.First}]})
	}
	return d
}

// addPeers keeps the last word of each side. A probe says less than the handshake that follows it.
func (d *document) addPeers(r *timeline.Row) {
	for _, declared := range r.Declared {
		i := slices.IndexFunc(d.Peers, func(p peer) bool { return p.Server == r.Server && p.Side == declared.Side })
		if i < 0 {
			d.Peers = append(d.Peers, peer{r.Server, declared})
		} else if declared.Capabilities != nil && r.Name != mcp.Discover {
			d.Peers[i].Declaration = declared
		}
	}
}

// transcript is the rows of the frames.
func (a *analysis) frameRows() ([]row, error) {
	frames, err := a.frames()
	owners, rows := a.owners(), make([]row, len(frames))
	for i, r := range frames {
		rows[i] = a.row(framesView, r)
		if at, shown := owners[r.Span.String()]; shown {
			rows[i].Call = keyOf(callsView, a.calls[at])
		}
		for _, f := range r.Findings {
			rows[i].Findings = append(rows[i].Findings, f.ID)
		}
	}
	return rows, err
}
