package recording

import (
	"context"
	"errors"
	"time"

	"github.com/mcpotel/mcpotel/internal/base/follow"
)

// Mark is how far a recording has been followed. It is stored as JSON, which later releases must still read.
type Mark struct {
	Position
	// Size and Head are the file's fingerprint.
	Size int64  `json:"size"`
	Head []byte `json:"head"`
}

// Fingerprint implements [follow.Mark].
func (m Mark) Fingerprint() follow.Fingerprint { return follow.Fingerprint{Size: m.Size, Head: m.Head} }

// Follower reads the recordings in some files and folders as they appear and grow.
type Follower = follow.Follower[Mark, followState]

type followedFile = follow.File[Mark, followState]

// followState is what a follower remembers of a recording besides its mark.
type followState struct {
	// wasLive says that a shim was seen to hold the file's lock.
	wasLive bool
}

// NewFollower returns a follower that hands use the new entries of all files, in order of time.
// A batch that use refuses is read again at the next poll, so the follower's methods return no error.
func NewFollower(opts follow.Options, use func([]Entry) error) *Follower {
	r := &followReader{once: opts.Once, use: use}
	return follow.New(opts, follow.Kind[Mark, followState]{Read: r.read, CanRetry: true})
}

// followReader reads the files that a follower finds.
type followReader struct {
	once bool
	use  func([]Entry) error
}

func (r *followReader) read(ctx context.Context, files []*followedFile) error {
	var sources []Source
	for _, file := range files {
		// An unchanged file matters only while it has open sessions, whose shim may have died.
		if !file.Changed && len(file.Mark.Open) == 0 {
			continue
		}
		if Live(file.Path) {
			file.State.wasLive = true
		} else if r.isAbandoned(file) {
			sources = append(sources, finishedSource(file))
			continue
		}
		if file.Changed {
			sources = append(sources, growingSource(file))
		}
	}

	if err := ctx.Err(); err != nil {
		return err
	}
	return Merge(sources, func(batch []Entry) error {
		return errors.Join(r.use(batch), ctx.Err())
	})
}

// isAbandoned reports whether nothing more will be written to a file that nobody locks. Such a file may be
// a copy in progress, so it is given up only once its shim was seen to go, or a live one would have ticked.
func (r *followReader) isAbandoned(file *followedFile) bool {
	return r.once || file.State.wasLive || time.Since(file.Info.ModTime()) >= 2*MaxTickGap
}

// finishedSource reads a file on from its mark, and ends its sessions at its end.
func finishedSource(file *followedFile) Source {
	source := Source{
		Open: func() (*Reader, error) { return Open(file.Path, file.Mark.Position) },
		Reached: func(p Position) {
			file.Save(Mark{Position: p, Size: file.Fingerprint.Size, Head: file.Fingerprint.Head})
		},
		Done: func(err error) error {
			// A file that cannot be read is tried again when it changes.
			file.Done()
			if !errors.Is(err, errEmpty) {
				file.Warn(err)
			}
			return nil
		},
	}
	if file.Mark.Offset == 0 {
		source.Start = StartOf(file.Path)
	}
	return source
}

// growingSource reads a file on from its mark, and leaves its sessions open.
func growingSource(file *followedFile) Source {
	source := finishedSource(file)
	source.Open = func() (*Reader, error) {
		reader, err := Open(file.Path, file.Mark.Position)
		if err != nil {
			return nil, err
		}
		reader.SetGrowing(true)
		return reader, nil
	}
	return source
}
