package input

// Finding the transcripts of a recorded run.

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/mcpotel/mcpotel/internal/analysis/join"
	"github.com/mcpotel/mcpotel/internal/analysis/transcript"
	"github.com/mcpotel/mcpotel/internal/base/lines"
)

// maxMisses bounds the searches of all recent transcripts for a call that none has.
const maxMisses = 8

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
