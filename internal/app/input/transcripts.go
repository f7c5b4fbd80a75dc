package input

// Finding transcripts in the agents' own folders: all of them, by an id, or by the calls of a recorded run.

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/mcpotel/mcpotel/internal/analysis/join"
	"github.com/mcpotel/mcpotel/internal/analysis/transcript"
	"github.com/mcpotel/mcpotel/internal/base/lines"
	"github.com/mcpotel/mcpotel/internal/model/run"
)

// maxMisses bounds the searches of all recent transcripts for a call that none has.
const maxMisses = 8

// ErrNoTranscripts is wrapped when the agents' folders hold none.
var ErrNoTranscripts = errors.New("found no transcripts")

// agentFolders names the agents' folders in a message.
func agentFolders() string { return strings.Join(transcript.Folders(), ", ") }

// agentFiles lists the files in the agents' folders that may be transcripts, without opening them.
func agentFiles(since time.Time) []lines.File {
	var found []lines.File
	for _, folder := range transcript.Folders() {
		files, _ := lines.List(folder) // an agent that is not installed has no folder
		for _, f := range files {
			if !f.Info.ModTime().Before(since) && !transcript.IsCompanion(f.Path) {
				found = append(found, f)
			}
		}
	}
	return found
}

// identifyAll is a selection of the files, which tells which of them are transcripts.
func identifyAll(files []lines.File) *Selection {
	s := Nothing(ignoreWarning)
	s.addFound(files)
	return s
}

// addAllTranscripts adds the files of the agents' folders.
func (s *Selection) addAllTranscripts() error {
	found := identifyAll(agentFiles(s.scope.Since))
	s.adopt(found.files...)
	s.watched = transcript.Folders()
	if len(found.transcripts()) > 0 {
		return nil
	}

	where := agentFolders()
	if !s.scope.Since.IsZero() {
		where += " since " + s.scope.Since.Local().Format(time.DateTime)
	}
	return fmt.Errorf("%w in %s", ErrNoTranscripts, where)
}

// addTranscriptsByID adds, for each id, the one conversation whose own id or run id starts so.
func (s *Selection) addTranscriptsByID(ids []string) error {
	transcripts := identifyAll(agentFiles(s.scope.Since)).transcripts()
	for _, id := range ids {
		conversation, err := findConversation(transcripts, id)
		if err != nil {
			return fmt.Errorf("%s: %w in %s", id, err, agentFolders())
		}
		s.adopt(withSubagents(transcripts, conversation)...)
	}
	s.watched = transcript.Folders()
	s.byID = true
	return nil
}

func findConversation(transcripts []*file, prefix string) (string, error) {
	var found []string
	for _, f := range transcripts {
		conversation := f.transcript.Conversation
		if conversation == "" || slices.Contains(found, conversation) {
			continue
		}
		if strings.HasPrefix(conversation, prefix) || strings.HasPrefix(run.OfConversation(conversation).ID, prefix) {
			found = append(found, conversation)
		}
	}

	switch len(found) {
	case 0:
		return "", errors.New("no such file or folder, and no transcript has this id")
	case 1:
		return found[0], nil
	default:
		return "", fmt.Errorf("%d conversations have an id that starts so", len(found))
	}
}

// withSubagents picks the transcripts of a conversation, of its subagents, and of theirs. It sorts transcripts.
func withSubagents(transcripts []*file, conversation string) []*file {
	sortTranscripts(transcripts)
	family := map[string]bool{conversation: true}

	var picked []*file
	for _, f := range transcripts {
		if family[f.transcript.Conversation] || family[f.transcript.Parent] {
			family[f.transcript.Conversation] = true
			picked = append(picked, f)
		}
	}
	return picked
}

// readMatching finds and reads the transcripts of the calls on the wire.
func (r *transcriptReader) readMatching(wire *join.Calls) error {
	files := agentFiles(time.Time{})
	for _, conversation := range wire.Conversations() {
		if err := r.read(r.selection.addConversation(files, conversation)); err != nil {
			return err
		}
	}

	// A host may tell a server its conversation's id only at the start, and then begin another conversation.
	// The calls that no transcript has had so far are looked for by their own ids.
	misses := 0
	for callID, at := range wire.Unplaced {
		added := r.selection.addConversation(files, conversationWithCall(files, callID, at))
		if err := r.read(added); err != nil {
			return err
		}
		if len(added) == 0 {
			misses++
		}
		if misses == maxMisses {
			break
		}
	}

	if len(r.selection.transcripts()) == 0 {
		r.selection.Warn(fmt.Errorf("%s; this is the wire alone", whyNoTranscript(wire.Conversations())))
	}
	return nil
}

func whyNoTranscript(conversations []string) string {
	if len(conversations) > 0 {
		return fmt.Sprintf("found no transcript of conversation %s in %s", conversations[0], agentFolders())
	}
	return fmt.Sprintf("the host gave no conversation id to find a transcript by, as %s do", transcript.AgentsSendingID())
}

// addConversation adds the transcripts of a conversation and its subagents, and returns those that are new.
// It opens only the files that the id names, and those that may be of its subagents.
func (s *Selection) addConversation(files []lines.File, id string) []*file {
	main := slices.IndexFunc(files, func(f lines.File) bool { return strings.Contains(filepath.Base(f.Path), id) })
	if id == "" || main < 0 {
		return nil
	}
	var candidates []lines.File
	for _, f := range files {
		if strings.Contains(f.Path, id) || transcript.MayHoldSubagent(f.Path, files[main].Path) {
			candidates = append(candidates, f)
		}
	}

	found := withSubagents(identifyAll(candidates).transcripts(), id)
	added := slices.DeleteFunc(found, func(f *file) bool { return s.byPath[f.path] != nil })
	s.adopt(added...)
	return added
}

// conversationWithCall returns the conversation whose transcript has the call that was made at that time, or "".
func conversationWithCall(files []lines.File, callID string, at time.Time) string {
	for _, found := range files {
		if found.Info.ModTime().Before(at) || !mentions(found.Path, `"`+callID+`"`) {
			continue
		}
		f := &file{path: found.Path}
		if err := f.identify(); err == nil && f.transcript != nil {
			return f.transcript.Conversation
		}
	}
	return ""
}
