package viewer

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mcpotel/mcpotel/internal/app/engine"
	"github.com/mcpotel/mcpotel/internal/app/input"
	"github.com/mcpotel/mcpotel/internal/model/run"
)

var errNoRun = errors.New("no run has this id; it may have been pruned, or not be among the inputs")

// Library is the runs of an input. It analyses again only the files that have changed.
// It is safe for concurrent use.
type Library struct {
	// Select finds the input anew.
	Select func() (*input.Selection, error)
	// Options are those of one pass. They must have a Redact stage.
	Options func() engine.Options

	mu        sync.Mutex
	selection *input.Selection
	// stamp is that of the selection's files when they were last listed. It changes when any of them does.
	stamp string
	// restUntil is when the next refresh may begin. Resting for as long as a refresh took
	// keeps an input that never stops growing from taking a whole core.
	restUntil time.Time
	// parts are those of the last refresh, by their stamps.
	parts map[string]*part
	runs  []*entry
	// open is the one run whose analysis is in memory, or nil.
	open *analysis
}

// entry is a run in the list.
type entry struct {
	run.Summary
	// Live says that one of its sessions is still running.
	Live bool `json:"live"`
	// Stamp changes when the run may have.
	Stamp string `json:"stamp"`

	// files are those among which the run was found.
	files *input.Selection
}

// list returns the runs, newest first.
func (l *Library) list() ([]*entry, error) {
	l.mu.Lock()
	defer l.mu.Unlock()

	err := l.refresh()
	return l.runs, err
}

// run returns the analysis of a run. If the open one has the given stamp it is returned even
// though the files may have grown, so that a page gets the details that go with its rows.
func (l *Library) run(id, stamp string) (*analysis, error) {
	l.mu.Lock()
	defer l.mu.Unlock()

	if l.isOpen(id, stamp) {
		return l.open, nil
	}
	if err := l.refresh(); err != nil {
		return nil, err
	}
	i := slices.IndexFunc(l.runs, func(e *entry) bool { return e.ID == id })
	if i < 0 {
		return nil, errNoRun
	}
	listed := l.runs[i]
	if l.isOpen(id, listed.Stamp) {
		return l.open, nil
	}

	l.open = nil // so that two runs are never in memory at once
	whole := l.selection
	selectRun := func() *input.Selection { return whole.Only(listed.Summary, listed.files) }
	a, err := analyse(listed, selectRun, l.Options)
	if err != nil {
		return nil, err
	}
	l.open = a
	return a, nil
}

func (l *Library) isOpen(id, stamp string) bool {
	return l.open != nil && l.open.entry.ID == id && l.open.entry.Stamp == stamp
}

// refresh lists the runs again if the input has changed. The caller holds mu.
func (l *Library) refresh() error {
	began := time.Now()

	// The stamp is taken before the files are chosen, or one that appears in between would be missed.
	stamp := ""
	if l.selection != nil {
		if began.Before(l.restUntil) {
			return nil
		}
		stamp = l.selection.Stamp()
		if stamp == l.stamp && !l.hasStalePart() {
			return nil
		}
	}

	selection, err := l.Select()
	if err != nil {
		return err
	}
	x := &indexer{options: l.Options, previous: l.parts, current: map[string]*part{}}
	parts, err := x.indexAll(selection)
	if err != nil {
		return err
	}

	l.selection = selection
	l.stamp = stamp
	l.parts = x.current
	l.runs = listRuns(parts)
	l.restUntil = time.Now().Add(time.Since(began))
	return nil
}

func (l *Library) hasStalePart() bool {
	for _, p := range l.parts {
		if p.isStale() {
			return true
		}
	}
	return false
}

// listRuns lists the runs of all parts, newest first.
func listRuns(parts []*part) []*entry {
	entries := []*entry{}
	for _, p := range parts {
		for _, summary := range p.runs {
			entries = append(entries, &entry{Summary: summary, Live: p.isLive(&summary), Stamp: p.stamp, files: p.files})
		}
	}
	slices.SortFunc(entries, func(a, b *entry) int {
		return cmp.Or(b.Start.Compare(a.Start), strings.Compare(a.ID, b.ID))
	})
	return entries
}
