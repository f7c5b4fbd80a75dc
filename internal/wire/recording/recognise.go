package recording

import (
	"errors"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/mcpotel/mcpotel/internal/analysis/transcript"
	"github.com/mcpotel/mcpotel/internal/wire/frame"
)

const opening = `{"format":"` + frame.Format + `"`

// ErrForeign is wrapped by the errors about content that is no recording.
var ErrForeign = errors.New("mcpotel reads recordings and agent transcripts")

// ErrTranscript says that a file is for the reader of transcripts.
var ErrTranscript error = transcriptError{}

type transcriptError struct{}

func (transcriptError) Error() string { return "this is an agent's transcript, not a recording" }
func (transcriptError) Unwrap() error { return ErrForeign }

var errEmpty = foreign("this file is empty")

func foreign(what string) error { return fmt.Errorf("%s; %w", what, ErrForeign) }

// recognise checks that head is the start of a recording, even one whose first lines are damaged.
func recognise(head string) error {
	for line := range strings.Lines(head) {
		if !strings.HasPrefix(strings.TrimSpace(line), "{") {
			continue
		}
		if err := frame.CheckVersion(line); err != nil {
			return err
		}
		if gjson.Get(line, "format").Str == frame.Format || has(line, "session", "seq", "kind", "time") {
			return nil
		}
	}
	switch _, isTranscript := transcript.Recognise(head); {
	case isTranscript:
		return ErrTranscript
	case head == "":
		return errEmpty
	case len(head) < len(opening) && head == opening[:len(head)]: // torn within its first bytes
		return nil
	case has(head, "session", "seq", "kind"), has(head, "0.session", "0.seq", "0.kind"):
		return foreign("this recording was reformatted, and needs one frame on each line again (jq -c does that)")
	case has(head, "log.version"), has(head, "log.entries"):
		return foreign("this is a HAR file")
	case has(head, "resourceSpans"):
		return foreign("this file holds OTLP spans")
	case has(head, "jsonrpc"):
		return foreign("this file holds bare JSON-RPC messages, without times or directions")
	case strings.HasPrefix(head, "{\x00"), strings.HasPrefix(head, "\x00{"):
		return foreign("this looks like UTF-16 without a byte order mark, so save it as UTF-8")
	case strings.ContainsRune(head, 0):
		return foreign("this is not a text file")
	default:
		return foreign("this is not a recording or a transcript")
	}
}

func has(json string, paths ...string) bool {
	for _, path := range paths {
		if !gjson.Get(json, path).Exists() {
			return false
		}
	}
	return true
}
