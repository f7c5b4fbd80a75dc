package input

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/analysis/join"
	"github.com/mcpotel/mcpotel/internal/analysis/transcript"
	"github.com/mcpotel/mcpotel/internal/app/engine"
	"github.com/mcpotel/mcpotel/internal/base/lines"
	"github.com/mcpotel/mcpotel/internal/model/run"
)

// Input is the selection as an analysis reads it, once.
func (s *Selection) Input() engine.Input {
	in := engine.Input{Frames: s.eachRecording, Narrow: s.narrow}
	if n := len(s.transcripts()); s.scope.WithTranscript || n > 0 && n < len(s.files) {
		in.Join = join.New()
	}
	in.Transcripts = func(use func(ptrace.Traces) error) error {
		history := transcript.NewHistory()
		err := s.readTranscripts(history, s.transcripts(), use)
		if err == nil && s.scope.WithTranscript {
			err = s.readMatching(history, in.Join, use)
		}
		if err == nil {
			err = history.Close(use)
		}
		if err != nil {
			return err
		}
		return s.checkFolders("recordings or transcripts")
	}
	return in
}

func (s *Selection) transcripts() []*file {
	return slices.DeleteFunc(slices.Clone(s.files), func(f *file) bool { return f.transcript == nil })
}

func (s *Selection) readTranscripts(history *transcript.History, files []*file, use func(ptrace.Traces) error) error {
	slices.SortStableFunc(files, func(a, b *file) int { return transcript.Order(*a.transcript, *b.transcript) })
	for _, f := range files {
		var useErr error
		err := s.readTranscript(history, f, func(td ptrace.Traces) error {
			useErr = use(td)
			return useErr
		})
		if useErr != nil {
			return useErr
		}
		if err := s.done(f, err); err != nil {
			return err
		}
	}
	return nil
}

func (s *Selection) readTranscript(history *transcript.History, f *file, use func(ptrace.Traces) error) error {
	reader, err := f.open(&s.bytesRead)
	if err != nil {
		return err
	}
	defer reader.Close()
	r := history.NewReader(reader.Name, *f.transcript)
	r.Damaged = s.Damaged
	if err := r.Read(reader, use); err != nil {
		return err
	}
	return r.Close(use)
}

// agentFiles lists what both agents keep in their folders.
func agentFiles(since time.Time) (found []lines.File) {
	for _, folder := range transcript.Folders() {
		files, _ := lines.List(folder) // an agent that is not installed has no folder
		found = append(found, slices.DeleteFunc(files, func(f lines.File) bool {
			return f.Info.ModTime().Before(since) || transcript.IsCompanion(f.Path)
		})...)
	}
	return found
}

// addTranscripts adds the agents' transcripts: all of them, or those of the runs and conversations that ids start.
func (s *Selection) addTranscripts(ids []string) error {
	all := Nothing(s.Warn)
	all.addFound(agentFiles(s.scope.Since))
	where := strings.Join(transcript.Folders(), ", ")
	for _, id := range ids {
		files, err := withID(all.transcripts(), id)
		if err != nil {
			return fmt.Errorf("%s: %w in %s", id, err, where)
		}
		s.adopt(files)
	}
	s.watched = transcript.Folders()
	if s.byID = len(ids) > 0; s.byID {
		return nil
	}
	if s.adopt(all.files); len(all.transcripts()) == 0 {
		if !s.scope.Since.IsZero() {
			where += " since " + s.scope.Since.Local().Format(time.DateTime)
		}
		return fmt.Errorf("%w in %s", ErrNoTranscripts, where)
	}
	return nil
}

// ErrNoTranscripts is wrapped when the agents' folders hold none.
var ErrNoTranscripts = errors.New("found no transcripts")

func (s *Selection) adopt(files []*file) {
	for _, f := range files {
		if s.byPath[f.path] == nil {
			s.files, s.byPath[f.path] = append(s.files, f), f
		}
	}
}

func withID(files []*file, id string) ([]*file, error) {
	conversations := map[string]bool{}
	for _, f := range files {
		if c := f.transcript.Conversation; c != "" && (strings.HasPrefix(c, id) || strings.HasPrefix(run.OfConversation(c).ID, id)) {
			conversations[c] = true
		}
	}
	switch len(conversations) {
	case 0:
		return nil, errors.New("no such file or folder, and no transcript has this id")
	case 1:
		return family(files, conversations), nil
	default:
		return nil, fmt.Errorf("%d conversations have an id that starts so", len(conversations))
	}
}

// family picks the transcripts of some conversations and of their subagents.
func family(files []*file, conversations map[string]bool) (picked []*file) {
	slices.SortStableFunc(files, func(a, b *file) int { return transcript.Order(*a.transcript, *b.transcript) })
	for _, f := range files {
		if conversations[f.transcript.Conversation] || conversations[f.transcript.Parent] {
			conversations[f.transcript.Conversation], picked = true, append(picked, f)
		}
	}
	return picked
}

// maxMisses bounds the searches of all recent transcripts for a call that none has.
const maxMisses = 8

// readMatching finds and reads the transcripts of the calls on the wire.
func (s *Selection) readMatching(history *transcript.History, wire *join.Calls, use func(ptrace.Traces) error) error {
	files := agentFiles(time.Time{})
	read := func(conversation string) (bool, error) {
		found := slices.DeleteFunc(ofConversation(files, conversation), func(f *file) bool { return s.byPath[f.path] != nil })
		s.adopt(found)
		return len(found) > 0, s.readTranscripts(history, found, use)
	}
	for _, conversation := range wire.Conversations() {
		if _, err := read(conversation); err != nil {
			return err
		}
	}
	// Claude Code tells a server the session id only at its start, and /clear begins another.
	misses := 0
	for id, at := range wire.Unplaced {
		found, err := read(conversationWith(files, id, at))
		if err != nil {
			return err
		}
		if !found {
			misses++
		}
		if misses == maxMisses {
			break
		}
	}
	switch where := strings.Join(transcript.Folders(), ", "); {
	case len(s.transcripts()) > 0:
	case len(wire.Conversations()) > 0:
		s.Warn(fmt.Errorf("found no transcript of conversation %s in %s; this is the wire alone", wire.Conversations()[0], where))
	default:
		s.Warn(fmt.Errorf("the host gave no conversation id to find a transcript by, as %s do; this is the wire alone", transcript.AgentsSendingID()))
	}
	return nil
}

// ofConversation opens only the files that its id names, and those that may be of its subagents.
func ofConversation(files []lines.File, id string) []*file {
	i := slices.IndexFunc(files, func(f lines.File) bool { return strings.Contains(filepath.Base(f.Path), id) })
	if i < 0 || id == "" {
		return nil
	}
	candidates := Nothing(func(error) {})
	candidates.addFound(slices.DeleteFunc(slices.Clone(files), func(f lines.File) bool {
		return !strings.Contains(f.Path, id) && !transcript.MayHoldSubagent(f.Path, files[i].Path)
	}))
	return family(candidates.transcripts(), map[string]bool{id: true})
}

// conversationWith looks for the conversation that has the call with this id.
func conversationWith(files []lines.File, id string, at time.Time) string {
	for _, found := range files {
		if !found.Info.ModTime().Before(at) && mentions(found.Path, `"`+id+`"`) {
			if f := (&file{path: found.Path}); f.identify() == nil && f.transcript != nil {
				return f.transcript.Conversation
			}
		}
	}
	return ""
}
