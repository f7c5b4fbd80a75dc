// Package har writes calls as HAR 1.2. docs/guides/exports.md has the mapping.
package har

import (
	"cmp"
	"encoding/json"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/finding"
	"github.com/mcpotel/mcpotel/internal/model/spans"
)

// Log collects the entries of one file.
type Log struct {
	Comment string
	// Bytes is about how much it holds.
	Bytes int

	pages   map[string]*page
	entries []*entry
	// findings holds the last word on each, and elsewhere those whose span is no entry.
	findings  map[string]finding.Finding
	elsewhere []stray
}

type stray struct {
	finding, page string
	span, parent  pcommon.SpanID
}

type page struct {
	Started stamp    `json:"startedDateTime"`
	ID      string   `json:"id"`
	Title   string   `json:"title"`
	Timings struct{} `json:"pageTimings"`
	Comment string   `json:"comment,omitempty"`
}

// stamp is a time with the milliseconds that HAR's readers expect.
type stamp time.Time

func (s stamp) MarshalText() ([]byte, error) {
	return []byte(time.Time(s).UTC().Format("2006-01-02T15:04:05.000Z")), nil
}

// Empty reports whether there is nothing to write.
func (l *Log) Empty() bool { return len(l.entries)+len(l.elsewhere) == 0 }

// Add takes a span, and passes over one that is not about MCP or a tool.
func (l *Log) Add(resource pcommon.Map, span ptrace.Span) {
	m := span.Attributes()
	id, e := spans.Str(m, attr.RunID), newEntry(resource, span)
	found := slices.Collect(finding.On(resource, span))
	if id == "" || e == nil && len(found) == 0 {
		return
	}
	if l.pages == nil {
		l.pages, l.findings = map[string]*page{}, map[string]finding.Finding{}
	}
	start := span.StartTimestamp().AsTime()
	p := cmp.Or(l.pages[id], &page{Started: stamp(start), ID: id})
	if l.pages[id] = p; start.Before(time.Time(p.Started)) {
		p.Started = stamp(start)
	}
	p.Title = strings.TrimPrefix(spans.Str(m, attr.Client)+", run "+spans.Str(m, attr.RunKey), ", ")
	for _, f := range found {
		if l.findings[f.ID] = f; e != nil {
			e.findings = append(e.findings, f.ID)
		} else {
			l.elsewhere = append(l.elsewhere, stray{f.ID, id, span.SpanID(), span.ParentSpanID()})
		}
	}
	if l.Bytes += 512; e != nil {
		l.entries, l.Bytes = append(l.entries, e), l.Bytes+e.Request.BodySize+len(e.Response.Content.Text)
	}
}

// comment puts each finding on an entry: its own, its call's, or the last of its operation. The rest go on the page.
func (l *Log) comment() {
	bySpan, onPage := map[pcommon.SpanID]*entry{}, map[string][]string{}
	for _, e := range l.entries {
		if bySpan[e.span] = e; e.isPart {
			bySpan[e.parent] = e
		}
	}
	for _, s := range l.elsewhere {
		if e := cmp.Or(bySpan[s.span], bySpan[s.parent]); e != nil {
			e.findings = append(e.findings, s.finding)
		} else {
			onPage[s.page] = append(onPage[s.page], s.finding)
		}
	}
	lines := func(ids []string) string {
		var said []string
		for _, id := range ids {
			if f := l.findings[id]; !slices.Contains(said, f.Line()) {
				said = append(said, f.Line())
			}
		}
		return strings.Join(said, "\n")
	}
	for _, e := range l.entries {
		e.Comment = lines(e.findings)
	}
	for id, p := range l.pages {
		p.Comment = lines(onPage[id])
	}
}

// Write writes the document, with its entries in order of time.
func (l *Log) Write(w io.Writer) error {
	l.comment()
	entries := append([]*entry{}, l.entries...)
	slices.SortStableFunc(entries, func(a, b *entry) int { return time.Time(a.Started).Compare(time.Time(b.Started)) })
	pages := append([]*page{}, slices.SortedFunc(maps.Values(l.pages), func(a, b *page) int {
		return cmp.Or(time.Time(a.Started).Compare(time.Time(b.Started)), strings.Compare(a.ID, b.ID))
	})...)
	type log struct {
		Version string            `json:"version"`
		Creator map[string]string `json:"creator"`
		Comment string            `json:"comment,omitempty"`
		Pages   []*page           `json:"pages"`
		Entries []*entry          `json:"entries"`
	}
	enc := json.NewEncoder(w)
	enc.SetEscapeHTML(false)
	enc.SetIndent("", " ")
	return enc.Encode(map[string]log{"log": {"1.2", map[string]string{"name": "mcpotel", "version": "1"}, l.Comment, pages, entries}})
}
