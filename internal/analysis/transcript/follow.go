package transcript

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/base/lines"
)

// DefaultIdle is how long a followed transcript must stay as it is before its turn gets a root span.
const DefaultIdle = 5 * time.Minute

// ErrForeign says that a file is no transcript.
var ErrForeign = errors.New("this is not a Claude Code or Codex transcript")

// Follower reads the transcripts in some files and folders as they appear and grow. It holds no file open between polls.
type Follower struct {
	Paths []string
	// Since leaves alone the files that were last written before it.
	Since time.Time
	// Once takes the files as they are, and ends Run.
	Once bool
	Idle time.Duration
	// Use takes each batch. Its error ends Run.
	Use func(ptrace.Traces) error
	// Warn hears of each file that cannot be read, once.
	Warn    func(error)
	Damaged func(file string, line int64, why string)
	// Load and Save, if set, keep marks between runs.
	Load func(path string) Mark
	Save func(path string, mark Mark)

	history *History
	files   map[string]*followed
}

// Mark is how far a file has been told of. A restart reads up to there again, to know what is open, but tells nothing.
type Mark struct {
	Offset int64 `json:"offset"`
	// Paused says that the turns were ended there.
	Paused bool   `json:"paused"`
	Head   []byte `json:"head"`
}

type followed struct {
	lines.File
	id       Identity
	reader   *Reader
	position lines.Position
	mark     Mark
	warned   bool
}

// Run polls until ctx ends.
func (f *Follower) Run(ctx context.Context, interval time.Duration) error {
	f.history, f.files = NewHistory(), map[string]*followed{}
	for {
		for _, file := range f.changed() {
			if err := f.read(file); err != nil || ctx.Err() != nil {
				return err
			}
		}
		if f.Once {
			return f.history.Close(f.Use)
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(interval):
		}
	}
}

// changed lists the files that have grown or gone quiet, parents first.
func (f *Follower) changed() (due []*followed) {
	known := f.files
	f.files = make(map[string]*followed, len(known))
	for _, path := range f.Paths {
		files, _ := lines.List(path) // it may appear later
		for _, file := range files {
			state := known[file.Path]
			if f.files[file.Path] != nil || state == nil && (file.Info.ModTime().Before(f.Since) || IsCompanion(file.Path)) {
				continue
			}
			grown := state == nil || file.Info.Size() != state.Info.Size() || !file.Info.ModTime().Equal(state.Info.ModTime())
			if state = cmp.Or(state, new(followed)); grown {
				f.identify(state, file)
			}
			if f.files[file.Path] = state; state.id.Agent != "" && (grown || !state.mark.Paused && f.isIdle(state)) {
				due = append(due, state)
			}
		}
	}
	slices.SortStableFunc(due, func(a, b *followed) int { return Order(a.id, b.id) })
	return due
}

func (f *Follower) isIdle(file *followed) bool { return time.Since(file.Info.ModTime()) >= f.Idle }

// identify starts on a file that is new, or has been replaced.
func (f *Follower) identify(state *followed, file lines.File) {
	head, err := lines.Fingerprint(file.Path)
	same := state.reader != nil && bytes.HasPrefix(head, state.mark.Head) && file.Info.Size() >= state.Info.Size()
	if state.File = file; same || err != nil {
		f.warn(state, err)
		return
	}
	*state = followed{File: file, warned: state.warned}
	if f.Load != nil {
		state.mark = f.Load(file.Path)
	}
	if !bytes.HasPrefix(head, state.mark.Head) {
		state.mark = Mark{}
	}
	state.mark.Head = head
	reader, err := lines.Open(file.Path, lines.Position{})
	if err == nil {
		defer reader.Close()
		var ok bool
		if state.id, ok = Recognise(reader.Head); !ok && reader.Head != "" {
			err = fmt.Errorf("%s: %w", file.Path, ErrForeign)
		}
	}
	f.warn(state, err)
}

func (f *Follower) warn(file *followed, err error) {
	if err != nil && !file.warned && !errors.Is(err, fs.ErrNotExist) {
		file.warned = true
		f.Warn(err)
	}
}

// read returns only the errors of Use.
func (f *Follower) read(file *followed) error {
	reader, err := lines.Open(file.Path, file.position)
	if err != nil {
		f.warn(file, err)
		return nil
	}
	defer reader.Close()
	if file.reader == nil {
		file.reader = f.history.NewReader(file.Path, file.id)
		f.warn(file, file.reader.catchUp(reader, file.mark))
		file.reader.Damaged = f.Damaged
	}
	var useErr error
	use := func(td ptrace.Traces) error {
		useErr = f.Use(td)
		return useErr
	}
	reader.Growing = !f.Once && !f.isIdle(file)
	if err = file.reader.Read(reader, use); useErr == nil {
		f.warn(file, err)
	}
	switch idle := f.isIdle(file); {
	case useErr != nil:
	case f.Once:
		_ = file.reader.Close(use)
	case idle:
		_ = file.reader.Pause(use)
	}
	if useErr != nil {
		return useErr
	}
	file.position, file.mark.Offset, file.mark.Paused = reader.Position, reader.Offset, f.Once || f.isIdle(file)
	if f.Save != nil {
		f.Save(file.Path, file.mark)
	}
	return nil
}

// catchUp reads what an earlier run has told of.
func (r *Reader) catchUp(reader *lines.Reader, to Mark) error {
	discard := func(ptrace.Traces) error { return nil }
	if err := r.readTo(to.Offset, reader, discard); err != nil || !to.Paused {
		return err
	}
	return r.Pause(discard)
}
