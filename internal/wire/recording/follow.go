package recording

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"time"

	"github.com/mcpotel/mcpotel/internal/base/lines"
)

// Mark is how far a file has been followed.
type Mark struct {
	Position
	// Size is the file's size when it was last read to its end.
	Size int64 `json:"size"`
	// Head is the file's first bytes, which tell a replaced file from a grown one.
	Head []byte `json:"head"`
}

// Follower reads the recordings in some files and folders as they appear and grow.
// It holds no file open between polls.
type Follower struct {
	Paths []string
	// Once takes the files as they are, and ends Run when all have been used.
	Once bool
	// Before, if set, runs ahead of each poll, and may add to Paths.
	Before func()
	// Skip, if set, picks files to leave alone.
	Skip func(path string) bool
	// Use takes each batch. After an error the batch is read again at the next poll.
	Use func([]Entry) error
	// Warn hears of each problem once.
	Warn func(error)
	// Load and Save, if set, keep marks between runs.
	Load func(path string) Mark
	Save func(path string, mark Mark)

	files  map[string]*followed
	warned map[string]bool
	behind bool // Use refused a batch in the last poll
}

type followed struct {
	Mark
	modified time.Time
	sawLive  bool
}

// Run polls until ctx ends.
func (f *Follower) Run(ctx context.Context, interval time.Duration) {
	for {
		if f.Poll(ctx); f.Once && !f.behind {
			f.Paths = nil
			return
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(interval):
		}
	}
}

// Poll reads whatever is new.
func (f *Follower) Poll(ctx context.Context) {
	if f.Before != nil {
		f.Before()
	}
	known, warned := f.files, f.warned
	f.files, f.warned, f.behind = make(map[string]*followed, len(known)), map[string]bool{}, false
	warn := func(err error) {
		if err == nil || ctx.Err() != nil || errors.Is(err, fs.ErrNotExist) || errors.Is(err, errEmpty) {
			return
		}
		if !warned[err.Error()] {
			f.Warn(err)
		}
		f.warned[err.Error()] = true
	}
	var sources []Source
	for _, path := range f.Paths {
		files, err := lines.List(path)
		warn(err)
		for _, file := range files {
			if f.Skip != nil && f.Skip(file.Path) || f.files[file.Path] != nil {
				continue
			}
			state := known[file.Path]
			if state == nil {
				state = new(followed)
				if f.Load != nil {
					state.Mark = f.Load(file.Path)
				}
			}
			f.files[file.Path] = state
			if growing, due := f.due(file, state); due && ctx.Err() == nil {
				sources = append(sources, f.source(file, state, growing, warn))
			}
		}
	}
	err := Merge(sources, func(batch []Entry) error { return errors.Join(f.Use(batch), ctx.Err()) })
	f.behind = err != nil
	warn(err)
}

// due reports whether a file needs reading, and whether it may still grow.
func (f *Follower) due(file lines.File, state *followed) (growing, due bool) {
	unchanged := file.Info.Size() == state.Size && file.Info.ModTime().Equal(state.modified)
	if unchanged && len(state.Open) == 0 {
		return false, false
	}
	// A file that nobody locks may be a copy in progress, so it is given up only
	// once its shim was seen to go, or a live one would have ticked.
	live := Live(file.Path)
	state.sawLive = state.sawLive || live
	growing = live || !f.Once && !state.sawLive && time.Since(file.Info.ModTime()) < 2*MaxTickGap
	return growing, !unchanged || !growing
}

func (f *Follower) source(file lines.File, state *followed, growing bool, warn func(error)) Source {
	head, err := lines.Fingerprint(file.Path)
	if err == nil {
		if file.Info.Size() < state.Size || !bytes.HasPrefix(head, state.Head) {
			state.Mark = Mark{}
		}
		state.Head = head
	}
	source := Source{
		Open: func() (*Reader, error) {
			r, err := Open(file.Path, state.Position)
			if err == nil {
				r.SetGrowing(growing)
			}
			return r, err
		},
		Reached: func(p Position) {
			if state.Position = p; f.Save != nil {
				f.Save(file.Path, state.Mark)
			}
		},
		Done: func(err error) error {
			// A file that cannot be read is tried again only when it changes.
			state.Size, state.modified = file.Info.Size(), file.Info.ModTime()
			warn(err)
			return nil
		},
	}
	if state.Offset == 0 {
		source.Start = StartOf(file.Path)
	}
	return source
}
