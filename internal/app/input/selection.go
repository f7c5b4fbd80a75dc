// Package input turns a command's INPUT arguments into recordings and transcripts, and the part of them that was meant.
package input

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"sync/atomic"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/analysis/transcript"
	"github.com/mcpotel/mcpotel/internal/base/home"
	"github.com/mcpotel/mcpotel/internal/base/lines"
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/run"
	"github.com/mcpotel/mcpotel/internal/model/spans"
)

// Stdin is the INPUT that names standard input.
const Stdin = "-"

// ErrNothingRecorded is wrapped when no INPUT was given and there is no run to take its place.
var ErrNothingRecorded = errors.New("record a server with `mcpotel proxy -- COMMAND`, or try `mcpotel demo`")

// Scope widens or narrows what the arguments mean.
type Scope struct {
	// Transcripts adds the agents' own folders, or looks ids up in them.
	Transcripts bool
	// Since leaves out the files in folders that were last written before it.
	Since time.Time
	// WithTranscript adds the transcripts of the recorded runs.
	WithTranscript bool
}

// Selection is what a command reads.
type Selection struct {
	// Latest is the run that was taken because no INPUT was given.
	Latest *run.Summary
	// Warn hears of the files that are skipped.
	Warn func(error)
	// Damaged, if set, hears of each line that cannot be read.
	Damaged func(file string, line int64, why string)

	scope Scope
	// byID says that only some of the agents' transcripts were asked for.
	byID    bool
	files   []*file
	byPath  map[string]*file
	folders []string
	// watched are the folders that were taken without being named.
	watched []string
	// wanted holds the run and trace ids to keep of a session. A session that is not in it is kept whole.
	wanted map[string][]string
	// exclusive keeps nothing of such a session instead.
	exclusive bool
	// setup holds the runs of which only the handshakes and upkeep are kept.
	setup map[string]bool
	roots map[pcommon.TraceID]bool

	filesRead int
	bytesRead atomic.Int64
}

// Nothing is an empty selection.
func Nothing(warn func(error)) *Selection {
	return &Selection{Warn: warn, byPath: map[string]*file{}, wanted: map[string][]string{}, setup: map[string]bool{}, roots: map[pcommon.TraceID]bool{}}
}

// Everything selects all that is recorded in the home, which may be nothing.
func Everything(scope Scope, warn func(error)) (*Selection, error) {
	dir, err := home.SessionsDir()
	s := Nothing(warn)
	s.scope, s.watched = scope, []string{dir}
	files, _ := lines.List(dir) // no folder is no recordings
	s.addFound(files)
	return s, err
}

// Resolve reads INPUT arguments. With none, it takes the latest run.
func Resolve(args []string, scope Scope, warn func(error)) (*Selection, error) {
	s := Nothing(warn)
	if s.scope = scope; len(args) == 0 && !scope.Transcripts {
		return s, s.addLatest()
	}
	var ids []string
	for _, arg := range args {
		if _, err := os.Stat(home.ExpandTilde(arg)); err != nil && arg != Stdin && scope.Transcripts {
			ids = append(ids, arg)
		} else if err := s.add(arg); err != nil {
			return nil, err
		}
	}
	if scope.Transcripts {
		return s, s.addTranscripts(ids)
	}
	return s, nil
}

func (s *Selection) add(arg string) error {
	path := home.ExpandTilde(arg)
	info, err := os.Stat(path)
	switch {
	case arg == Stdin || err == nil && !info.IsDir():
		f := s.addFile(path, "")
		f.named = true
		return f.identify()
	case err != nil && (!errors.Is(err, os.ErrNotExist) || arg == ""):
		return fmt.Errorf("%q: %w", arg, errors.Unwrap(err))
	case err != nil:
		return s.addID(arg)
	}
	files, err := lines.List(path)
	if err != nil {
		s.Warn(err)
	}
	s.folders = append(s.folders, path)
	s.addFound(files)
	return nil
}

// addFound adds the files of a folder.
func (s *Selection) addFound(files []lines.File) {
	for _, found := range files {
		if !found.Info.ModTime().Before(s.scope.Since) && !transcript.IsCompanion(found.Path) {
			_ = s.addFile(found.Path, "").identify() // reading it reports that
		}
	}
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

// Folders lists those that were named.
func (s *Selection) Folders() []string { return s.folders }

// Narrowed reports whether the files may hold more than was selected.
func (s *Selection) Narrowed() bool { return len(s.wanted) > 0 }

// narrow removes the spans of runs and traces that only share a session with the selected ones.
func (s *Selection) narrow(td ptrace.Traces) {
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
		if !narrowed && s.exclusive {
			return true
		}
		id := spans.Str(m, attr.RunID)
		kept := slices.Contains(wanted, id) || slices.Contains(wanted, span.TraceID().String()) || s.setup[id] && run.IsSetup(span)
		if narrowed && !kept {
			spans.Disown(span)
			return kind != attr.KindEnd
		}
		if !spans.Bool(m, attr.CallerTrace) {
			s.roots[span.TraceID()] = true
		}
		return false
	})
}
