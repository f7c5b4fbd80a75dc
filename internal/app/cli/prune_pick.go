package cli

import (
	"slices"
	"time"

	"github.com/mcpotel/mcpotel/internal/base/lines"
	"github.com/mcpotel/mcpotel/internal/capture/shipper"
	"github.com/mcpotel/mcpotel/internal/wire/recording"
)

// pruneLimits say what is too much. A zero one does not apply.
type pruneLimits struct {
	// Before is the time since which a recording must have been written.
	Before time.Time
	// MaxSize bounds all recordings together.
	MaxSize int64
}

// prunable is one that is over a limit.
type prunable struct {
	lines.File
	Cursors []shipper.Cursor
}

// Unshipped returns the collectors that a shim began to ship the recording to, and that lack some of it.
func (r *prunable) Unshipped() (collectors []string) {
	for _, c := range r.Cursors {
		if !c.Done {
			collectors = append(collectors, c.Collector)
		}
	}
	return collectors
}

// pickPrunable returns the recordings in dir to delete, oldest first, and the size of those that stay.
// It never picks one that a shim is writing, or a file that no shim wrote.
func pickPrunable(dir string, limits pruneLimits) (picked []prunable, left int64) {
	files, _ := lines.List(dir) // no folder is no recordings
	slices.SortStableFunc(files, func(a, b lines.File) int { return a.Info.ModTime().Compare(b.Info.ModTime()) })
	cursors := shipper.Cursors()
	var ended []prunable
	for _, f := range files {
		session, err := recording.FirstSession(f.Path)
		if err != nil || session.Start.Header.Recorder != "" {
			continue
		}
		if left += f.Info.Size(); !recording.Live(f.Path) {
			ended = append(ended, prunable{f, cursors[session.ID]})
		}
	}
	for _, r := range ended {
		if r.Info.ModTime().Before(limits.Before) || limits.MaxSize > 0 && left > limits.MaxSize {
			picked, left = append(picked, r), left-r.Info.Size()
		}
	}
	return picked, left
}
