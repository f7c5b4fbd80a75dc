// Package input turns a command's INPUT arguments into recordings, and the part of them that was meant.
package input

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/attr"
	"github.com/mcpotel/mcpotel/internal/frame"
	"github.com/mcpotel/mcpotel/internal/recording"
	"github.com/mcpotel/mcpotel/internal/run"
	"github.com/mcpotel/mcpotel/internal/settings"
	"github.com/mcpotel/mcpotel/internal/spans"
)

// Stdin is the INPUT that names standard input.
const Stdin = "-"

// ErrNothingRecorded is wrapped when no INPUT was given and there is no run to take its place.
var ErrNothingRecorded = errors.New("record a server with `mcpotel proxy -- COMMAND`, or try `mcpotel demo`")

// Selection is what a command reads.
type Selection struct {
	// Latest is the run that was taken because no INPUT was given.
	Latest *run.Summary
	// Warn hears of the files that are skipped.
	Warn func(error)

	files   []*file
	byPath  map[string]*file
	folders []string
	// wanted holds the run and trace ids to keep of a session. A session that is not in it is kept whole.
	wanted map[string][]string
	// setup holds the runs of which only the handshakes and upkeep are kept.
	setup map[string]bool
	roots map[pcommon.TraceID]bool
}

type file struct {
	path string
	// named says that the user named this very file, so that a fault in it is an error.
	named bool
	// sessions are the ones to read. Nil means all.
	sessions map[string]bool
}

// Nothing is an empty selection.
func Nothing(warn func(error)) *Selection {
	return &Selection{Warn: warn, byPath: map[string]*file{}, wanted: map[string][]string{}, setup: map[string]bool{}, roots: map[pcommon.TraceID]bool{}}
}

// Everything selects all that is recorded in the home, which may be nothing.
func Everything(warn func(error)) (*Selection, error) {
	dir, err := settings.SessionsDir()
	s := Nothing(warn)
	files, _ := recording.List(dir) // no folder is no recordings
	for _, f := range files {
		s.addFile(f.Path, "")
	}
	return s, err
}

// Resolve reads INPUT arguments. With none, it takes the latest run.
func Resolve(args []string, warn func(error)) (*Selection, error) {
	s := Nothing(warn)
	if len(args) == 0 {
		return s, s.addLatest()
	}
	for _, arg := range args {
		if err := s.add(arg); err != nil {
			return nil, err
		}
	}
	return s, nil
}

func (s *Selection) add(arg string) error {
	path := settings.ExpandTilde(arg)
	info, err := os.Stat(path)
	switch {
	case arg == Stdin || err == nil && !info.IsDir():
		s.addFile(path, "").named = true
		return nil
	case err != nil && (!errors.Is(err, os.ErrNotExist) || arg == ""):
		return fmt.Errorf("%q: %w", arg, errors.Unwrap(err))
	case err != nil:
		return s.addID(arg)
	}
	files, err := recording.List(path)
	if err != nil {
		s.Warn(err)
	}
	s.folders = append(s.folders, path)
	for _, f := range files {
		s.addFile(f.Path, "")
	}
	return nil
}

// AddSession adds one session of a file.
func (s *Selection) AddSession(path, session string) { s.addFile(path, session) }

// addFile adds one session of a file or, with no session, all of it.
func (s *Selection) addFile(path, session string) *file {
	f := s.byPath[path]
	if f == nil {
		f = &file{path: path, sessions: map[string]bool{}}
		s.files, s.byPath[path] = append(s.files, f), f
	}
	if session == "" {
		f.sessions = nil
	} else if f.sessions != nil {
		f.sessions[session] = true
	}
	return f
}

// Paths lists the files that will be read.
func (s *Selection) Paths() []string {
	paths := make([]string, len(s.files))
	for i, f := range s.files {
		paths[i] = f.path
	}
	return paths
}

// Each reads the selection once.
func (s *Selection) Each(use func([]recording.Entry) error) error {
	// Another file may hold more of a session, so none is given up before the last file.
	var abandoned []recording.Entry
	goesOn, read := map[string]bool{}, 0
	for _, f := range s.files {
		r, err := f.open()
		if err == nil {
			var useErr error
			err = r.Each(func(batch []recording.Entry) error {
				batch = slices.DeleteFunc(batch, func(e recording.Entry) bool {
					if f.sessions != nil && !f.sessions[e.Session.ID] {
						return true
					}
					if e.Abandoned {
						abandoned = append(abandoned, e)
					} else if e.Frame.Kind == frame.End {
						goesOn[e.Session.ID] = true
					}
					return e.Abandoned
				})
				useErr = use(batch)
				return useErr
			})
			for id := range r.Position().Open {
				goesOn[id] = true
			}
			if _ = r.Close(); useErr != nil {
				return useErr
			}
		}
		switch {
		case err == nil:
			read++
		case f.named:
			return err
		default:
			s.Warn(fmt.Errorf("skipped %w", err))
		}
	}
	if read == 0 && len(s.folders) > 0 {
		return fmt.Errorf("%s: this folder holds no recordings", s.folders[0])
	}
	return use(slices.DeleteFunc(abandoned, func(e recording.Entry) bool { return goesOn[e.Session.ID] }))
}

func (f *file) open() (*recording.Reader, error) {
	if f.path == Stdin {
		return recording.FromStream(os.Stdin, "stdin")
	}
	live := recording.Live(f.path)
	r, err := recording.Open(f.path, recording.Position{})
	if err == nil {
		r.Growing = live
	}
	return r, err
}

// Narrowed reports whether the files may hold more than was selected.
func (s *Selection) Narrowed() bool { return len(s.wanted) > 0 }

// Narrow removes the spans of runs and traces that only share a session with the selected ones.
func (s *Selection) Narrow(td ptrace.Traces) {
	if len(s.wanted) == 0 {
		return
	}
	spans.RemoveIf(td, func(resource pcommon.Map, span ptrace.Span) bool {
		m := span.Attributes()
		kind := spans.Str(m, attr.Kind)
		if kind == attr.KindRoot {
			return !s.roots[span.TraceID()]
		}
		wanted, narrowed := s.wanted[spans.Str(resource, attr.Session)]
		id := spans.Str(m, attr.RunID)
		kept := slices.Contains(wanted, id) || slices.Contains(wanted, span.TraceID().String()) || s.setup[id] && run.IsSetup(span)
		if narrowed && !kept {
			// The end still says how many frames were read and lost, but its findings are another run's.
			span.Events().RemoveIf(func(ptrace.SpanEvent) bool { return true })
			m.Remove(attr.FindingRule)
			m.Remove(attr.RunID)
			return kind != attr.KindEnd
		}
		if !spans.Bool(m, attr.CallerTrace) {
			s.roots[span.TraceID()] = true
		}
		return false
	})
}
