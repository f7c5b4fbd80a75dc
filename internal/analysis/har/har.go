// Package har writes calls as HAR 1.2, the format of browsers' network panels.
//
// A [Log] gathers spans in any order. Each run becomes a page, and each request, round, poll and
// notification an entry. An entry has the recorded HTTP exchange if there was one, and otherwise a
// made-up one, so that calls on stdio show in the same viewers. Findings become comments.
// docs/guides/exports.md has the whole mapping.
package har

import (
	"cmp"
	"encoding/json"
	"io"
	"maps"
	"slices"
	"strings"

	"go.opentelemetry.io/collector/pdata/pcommon"

	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/call"
	"github.com/mcpotel/mcpotel/internal/model/finding"
)

// bytesPerSpan is about what a span costs in memory, besides its payloads.
const bytesPerSpan = 512

// Log collects the entries of one file. The zero value is ready for use.
type Log struct {
	// Comment is said of the whole file.
	Comment string
	// Bytes is about how much memory the log holds.
	Bytes int

	// pages are by the id of their run.
	pages map[string]*page
	// spans are those with an entry or a finding, in the order that they were added.
	spans []loggedSpan
	// findings has the latest text of each finding by its id, since a finding may be told again as it grows.
	findings map[string]string
}

// loggedSpan is what the log keeps of a span.
type loggedSpan struct {
	id, parent pcommon.SpanID
	page       *page
	// entry is nil for a span that is only kept for its findings.
	entry *entry
	// isPart says that the span is a round or a poll, and its parent an operation.
	isPart     bool
	findingIDs []string
}

// Empty reports whether there is nothing to write.
func (l *Log) Empty() bool { return len(l.spans) == 0 }

// Add takes a span. It passes over one that is in no run, or has neither a message nor a finding.
func (l *Log) Add(c call.Span) {
	findings := slices.Collect(finding.Of(c))
	if c.RunID() == "" || !isMessage(c) && len(findings) == 0 {
		return
	}
	if l.pages == nil {
		l.pages = map[string]*page{}
		l.findings = map[string]string{}
	}

	s := loggedSpan{
		id:     c.SpanID(),
		parent: c.ParentSpanID(),
		page:   l.updatePage(c),
		isPart: c.Kind() == attr.KindRound || c.Kind() == attr.KindPoll,
	}
	for _, f := range findings {
		l.findings[f.ID] = f.Line()
		s.findingIDs = append(s.findingIDs, f.ID)
	}

	l.Bytes += bytesPerSpan
	if isMessage(c) {
		s.entry = newEntry(c)
		l.Bytes += s.entry.Request.BodySize + len(s.entry.Response.Content.Text)
	}
	l.spans = append(l.spans, s)
}

// updatePage returns the page of a span's run, which starts with its earliest span.
func (l *Log) updatePage(c call.Span) *page {
	start := timestamp(c.Start())
	p := l.pages[c.RunID()]
	if p == nil {
		p = &page{ID: c.RunID(), Started: start}
		l.pages[p.ID] = p
	}
	if start.compare(p.Started) < 0 {
		p.Started = start
	}

	p.Title = "run " + c.RunKey()
	if client := c.Client(); client != "" {
		p.Title = client + ", " + p.Title
	}
	return p
}

// Write writes the document, with its pages and entries in order of time.
func (l *Log) Write(w io.Writer) error {
	l.writeComments()

	entries := []*entry{}
	for _, s := range l.spans {
		if s.entry != nil {
			entries = append(entries, s.entry)
		}
	}
	slices.SortStableFunc(entries, func(a, b *entry) int { return a.Started.compare(b.Started) })

	pages := slices.AppendSeq([]*page{}, maps.Values(l.pages))
	slices.SortFunc(pages, func(a, b *page) int {
		return cmp.Or(a.Started.compare(b.Started), strings.Compare(a.ID, b.ID))
	})

	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", " ")
	return encoder.Encode(document{Log: documentLog{
		Version: "1.2",
		Creator: creator{Name: "mcpotel", Version: "1"},
		Comment: l.Comment,
		Pages:   pages,
		Entries: entries,
	}})
}

// writeComments puts each finding on the entry of its span. Where the span has none, it goes on the entry
// of the span's call, or on the last of its operation. What is left goes on the page.
func (l *Log) writeComments() {
	entryOf := map[pcommon.SpanID]*entry{}
	onEntry := map[*entry][]string{}
	for _, s := range l.spans {
		if s.entry == nil {
			continue
		}
		onEntry[s.entry] = slices.Clone(s.findingIDs)
		entryOf[s.id] = s.entry
		if s.isPart {
			entryOf[s.parent] = s.entry
		}
	}

	onPage := map[*page][]string{}
	for _, s := range l.spans {
		if s.entry != nil {
			continue
		}
		if e := cmp.Or(entryOf[s.id], entryOf[s.parent]); e != nil {
			onEntry[e] = append(onEntry[e], s.findingIDs...)
		} else {
			onPage[s.page] = append(onPage[s.page], s.findingIDs...)
		}
	}

	for e, ids := range onEntry {
		e.Comment = l.commentOf(ids)
	}
	for _, p := range l.pages {
		p.Comment = l.commentOf(onPage[p])
	}
}

// commentOf has a line for each of some findings, without repeats.
func (l *Log) commentOf(findingIDs []string) string {
	var said []string
	for _, id := range findingIDs {
		if line := l.findings[id]; !slices.Contains(said, line) {
			said = append(said, line)
		}
	}
	return strings.Join(said, "\n")
}
