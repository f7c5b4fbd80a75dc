// Package viewer shows runs in a browser: served from this machine, or written as one file.
package viewer

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/app/engine"
	"github.com/mcpotel/mcpotel/internal/app/input"
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/run"
	"github.com/mcpotel/mcpotel/internal/model/spans"
)

var errNoRun = errors.New("no run has this id; it may have been pruned, or not be among the inputs")

// Library is the runs of an input. It analyses again only the files that have changed.
type Library struct {
	// Select finds the input anew.
	Select func() (*input.Selection, error)
	// Options are those of one pass. They must have a Redact stage.
	Options func() engine.Options

	mu        sync.Mutex
	selection *input.Selection
	stamp     string
	// restUntil keeps an input that never stops growing from taking a whole core.
	restUntil time.Time
	parts     map[string]*part
	runs      []*entry
	open      *analysed
}

// part is some files, and the runs in them.
type part struct {
	selection *input.Selection
	runs      []run.Summary
	live      map[string]bool // by session
}

// entry is a run in the list.
type entry struct {
	run.Summary
	Live bool `json:"live"`
	// Stamp changes when the run may have.
	Stamp string `json:"stamp"`

	parts []*input.Selection
}

// list returns the runs, newest first.
func (l *Library) list() ([]*entry, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	err := l.refresh()
	return l.runs, err
}

func (l *Library) refresh() error {
	began := time.Now()
	if l.selection != nil && (began.Before(l.restUntil) || l.selection.Stamp() == l.stamp) {
		return nil
	}
	// The stamp must not be newer than the choice of files, or one that appears in between is missed.
	stamp := ""
	if l.selection != nil {
		stamp = l.selection.Stamp()
	}
	selection, err := l.Select()
	if err != nil {
		return err
	}
	parts := map[string]*part{}
	for _, files := range selection.Split() {
		stamp := files.Stamp()
		if parts[stamp] = l.parts[stamp]; parts[stamp] == nil {
			if parts[stamp], err = l.index(files); err != nil {
				return err
			}
		}
	}
	l.selection, l.stamp, l.parts, l.runs, l.restUntil = selection, stamp, parts, merge(parts), time.Now().Add(time.Since(began))
	return nil
}

func (l *Library) index(files *input.Selection) (*part, error) {
	p, index, opts := &part{selection: files, live: map[string]bool{}}, run.Index{}, l.Options()
	opts.Redact, opts.Filter = nil, nil
	err := engine.Run(files.Input(), opts, func(td ptrace.Traces) error {
		index.Add(td)
		for resource, span := range spans.All(td) {
			if m := span.Attributes(); spans.Str(m, attr.Ending) == attr.Interrupted && spans.Str(m, attr.Transcript) == "" {
				p.live[spans.Str(resource, attr.Session)] = true
			}
		}
		return nil
	})
	p.runs = index.Summaries()
	return p, err
}

// merge joins the pieces of a conversation that a host resumed in another process.
func merge(parts map[string]*part) []*entry {
	byID := map[string]*entry{}
	for _, stamp := range slices.Sorted(maps.Keys(parts)) {
		p := parts[stamp]
		for _, piece := range p.runs {
			e := byID[piece.ID]
			if e == nil {
				e = &entry{Summary: piece}
				byID[piece.ID] = e
			} else {
				e.Join(piece)
			}
			e.Stamp, e.parts = e.Stamp+stamp, append(e.parts, p.selection)
			for session := range piece.Files {
				e.Live = e.Live || p.live[session]
			}
		}
	}
	return append([]*entry{}, slices.SortedFunc(maps.Values(byID), func(a, b *entry) int {
		return cmp.Or(b.Start.Compare(a.Start), strings.Compare(a.ID, b.ID))
	})...)
}

// run returns the analysis of one. With a stamp, an analysis that has it will do, so that a page gets what goes with its rows.
func (l *Library) run(id, stamp string) (*analysed, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.open != nil && l.open.entry.ID == id && l.open.entry.Stamp == stamp {
		return l.open, nil
	}
	if err := l.refresh(); err != nil {
		return nil, err
	}
	i := slices.IndexFunc(l.runs, func(e *entry) bool { return e.ID == id })
	if i < 0 {
		return nil, errNoRun
	}
	e := l.runs[i]
	if l.open != nil && l.open.entry.ID == id && l.open.entry.Stamp == e.Stamp {
		return l.open, nil
	}
	l.open = nil
	selection := l.selection
	a, err := analyse(e, func() *input.Selection { return selection.Only(e.Summary, e.parts) }, l.Options)
	if err == nil {
		l.open = a
	}
	return a, err
}
