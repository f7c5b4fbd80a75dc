package cli

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/mcpotel/mcpotel/internal/app/input"
	"github.com/mcpotel/mcpotel/internal/base/seqset"
	"github.com/mcpotel/mcpotel/internal/base/text"
	"github.com/mcpotel/mcpotel/internal/wire/frame"
	"github.com/mcpotel/mcpotel/internal/wire/recording"
)

// maxSessionChoices is how many sessions an error message offers.
const maxSessionChoices = 10

// writeWire writes the bytes of one stream, and says on stderr where the recording cannot give them exactly.
func writeWire(w io.Writer, selection *input.Selection, direction string) error {
	if err := checkOneRecording(selection.Paths()); err != nil {
		return err
	}

	stream := &wireStream{out: w, direction: direction, seen: map[string]*seqset.Set{}}
	err := selection.Frames(func(batch []recording.Entry) error {
		for i := range batch {
			if err := stream.add(&batch[i]); err != nil {
				return err
			}
		}
		return nil
	})
	stream.noteFlaws()
	return err
}

// wireStream puts a stream together again from its frames.
type wireStream struct {
	out io.Writer
	// direction is c2s, s2c or stderr.
	direction string
	// seen holds the sequence numbers of each session, to skip repeats and to find gaps.
	seen map[string]*seqset.Set
	// altered counts the frames that were recorded decompressed or scrubbed.
	altered int
}

func (s *wireStream) add(e *recording.Entry) error {
	if !e.IsFrame() {
		return nil
	}
	f := &e.Frame
	if s.seen[e.Session.ID] == nil {
		s.seen[e.Session.ID] = new(seqset.Set)
	}
	isNew := s.seen[e.Session.ID].AddRange(f.Seq, f.Last())
	if !isNew {
		return nil
	}

	if f.Kind == frame.Start && f.Header.Excerpt != nil {
		note("session %s is an excerpt, so the stream is not whole", f.Session)
	}
	if !s.carries(f) {
		return nil
	}
	if f.Decoded || f.Redacted {
		s.altered++
	}
	if f.Cut {
		note("%s:%d: this frame was cut; printing %s of its %s",
			e.Session.File, e.Number, text.Size(int64(len(f.Body))), text.Size(f.Size))
	}
	_, err := fmt.Fprint(s.out, f.Body, f.EOL)
	return err
}

// carries reports whether a frame is a part of the stream. Stderr is a kind of frame, not a direction.
func (s *wireStream) carries(f *frame.Frame) bool {
	if f.Kind == frame.Message {
		return string(f.Dir) == s.direction
	}
	return string(f.Kind) == s.direction
}

func (s *wireStream) noteFlaws() {
	if s.altered > 0 {
		note("%s came compressed or held a secret, and so differ from the wire", text.Count(s.altered, "frame"))
	}
	for _, session := range slices.Sorted(maps.Keys(s.seen)) {
		if lost := s.seen[session].Missing(); lost > 0 {
			note("session %s lacks %s, so the stream may not be whole", session, text.Count(lost, "frame"))
		}
	}
}

// checkOneRecording refuses to run the streams of different servers together. Copies of one recording are fine.
func checkOneRecording(paths []string) error {
	if len(paths) < 2 {
		return nil
	}

	var choices []string
	for _, path := range paths {
		if session, err := recording.FirstSession(path); err == nil {
			choices = append(choices, fmt.Sprintf("%s (%s)", session.ID, session.Start.Header.Label))
		}
	}
	slices.Sort(choices)
	choices = slices.Compact(choices)
	if len(choices) < 2 {
		return nil
	}

	offered := choices[:min(len(choices), maxSessionChoices)]
	return fmt.Errorf("--format wire prints one recording; name its file, or one of these sessions: %s",
		strings.Join(offered, ", "))
}
