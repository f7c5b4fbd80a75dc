package transcript

import (
	"context"
	"fmt"
	"slices"
	"time"

	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/base/follow"
	"github.com/mcpotel/mcpotel/internal/base/lines"
)

// DefaultIdle is how long a followed transcript must stay as it is before its turn gets a root span.
const DefaultIdle = 5 * time.Minute

// Mark is how far a transcript's spans have been sent. After a restart the file is read up to there again,
// to learn which calls are open, but nothing is sent. It is stored as JSON, which later releases must still read.
type Mark struct {
	Offset int64 `json:"offset"`
	// Paused says that the turns were ended there.
	Paused bool `json:"paused"`
	// Head is the file's fingerprint.
	Head []byte `json:"head"`
}

// Fingerprint implements [follow.Mark].
func (m Mark) Fingerprint() follow.Fingerprint { return follow.Fingerprint{Head: m.Head} }

// Follower reads the transcripts in some files and folders as they appear and grow.
type Follower = follow.Follower[Mark, followState]

type followedFile = follow.File[Mark, followState]

// followState is what a follower remembers of a transcript besides its mark.
type followState struct {
	// id is zero for a file that is no transcript.
	id Identity
	// reader is nil until the file is first read.
	reader   *Reader
	position lines.Position
}

// FollowOptions are the options of a follower of transcripts.
type FollowOptions struct {
	follow.Options
	// Since leaves alone the files that were last written before it.
	Since time.Time
	// Idle is how long a file must stay as it is before its turns are ended.
	Idle time.Duration
	// Damaged, if set, hears of each line that cannot be read.
	Damaged func(file string, line int64, why string)
}

// NewFollower returns a follower that hands use the spans of new lines.
// A line is decoded only once, so an error of use ends the follower's Run.
func NewFollower(opts FollowOptions, use func(ptrace.Traces) error) *Follower {
	r := &followReader{opts: opts, use: use, history: NewHistory()}

	common := opts.Options
	common.Skip = r.skips
	return follow.New(common, follow.Kind[Mark, followState]{
		Read:   r.read,
		Finish: func() error { return r.history.Close(use) },
	})
}

// followReader reads the files that a follower finds.
type followReader struct {
	opts    FollowOptions
	use     func(ptrace.Traces) error
	history *History
}

func (r *followReader) skips(file lines.File) bool {
	if r.opts.Skip != nil && r.opts.Skip(file) {
		return true
	}
	return file.Info.ModTime().Before(r.opts.Since) || IsCompanion(file.Path)
}

func (r *followReader) isIdle(file *followedFile) bool {
	return time.Since(file.Info.ModTime()) >= r.opts.Idle
}

// read reads the transcripts that have grown or gone quiet, parents before their subagents.
func (r *followReader) read(ctx context.Context, files []*followedFile) error {
	var due []*followedFile
	for _, file := range files {
		if file.Replaced {
			file.State = followState{}
		}
		if file.Changed && file.State.reader == nil {
			file.Warn(identify(file))
		}
		isTranscript := file.State.id.Agent != ""
		wentQuiet := !file.Mark.Paused && r.isIdle(file)
		if isTranscript && (file.Changed || wentQuiet) {
			due = append(due, file)
		} else {
			file.Done()
		}
	}
	slices.SortStableFunc(due, func(a, b *followedFile) int { return Order(a.State.id, b.State.id) })

	for _, file := range due {
		if err := r.readFile(file); err != nil {
			return err
		}
		file.Done()
		if ctx.Err() != nil {
			break
		}
	}
	return nil //nolint:nilerr // being stopped is no failure
}

// identify finds out whose transcript a file is. An empty file is no error, since it may yet become one.
func identify(file *followedFile) error {
	src, err := lines.Open(file.Path, lines.Position{})
	if err != nil {
		return err
	}
	defer src.Close()

	id, ok := Recognise(src.Head)
	file.State.id = id
	if !ok && src.Head != "" {
		return fmt.Errorf("%s: %w", file.Path, ErrForeign)
	}
	return nil
}

// readFile sends the spans of a file's new lines. It returns only the errors of use.
func (r *followReader) readFile(file *followedFile) error {
	state := &file.State
	src, err := lines.Open(file.Path, state.position)
	if err != nil {
		file.Warn(err)
		return nil
	}
	defer src.Close()

	if state.reader == nil {
		state.reader = r.history.NewReader(file.Path, state.id)
		file.Warn(state.reader.catchUp(src, file.Mark))
		state.reader.Damaged = r.opts.Damaged
	}

	idle := r.isIdle(file)
	src.Growing = !r.opts.Once && !idle
	var useErr error
	readErr := state.reader.Read(src, func(td ptrace.Traces) error {
		useErr = r.use(td)
		return useErr
	})
	if useErr != nil {
		return useErr
	}
	file.Warn(readErr)

	switch {
	case r.opts.Once:
		useErr = state.reader.Close(r.use)
	case idle:
		useErr = state.reader.Pause(r.use)
	}
	if useErr != nil {
		return useErr
	}

	state.position = src.Position
	file.Save(Mark{Offset: src.Offset, Paused: r.opts.Once || idle, Head: file.Fingerprint.Head})
	return nil
}

// catchUp reads, without sending anything, what an earlier process has sent.
func (r *Reader) catchUp(src *lines.Reader, to Mark) error {
	discard := func(ptrace.Traces) error { return nil }
	if err := r.readTo(to.Offset, src, discard); err != nil {
		return err
	}
	if to.Paused {
		return r.Pause(discard)
	}
	return nil
}
