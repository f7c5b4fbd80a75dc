package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/mcpotel/mcpotel/internal/app/input"
	"github.com/mcpotel/mcpotel/internal/base/seqset"
	"github.com/mcpotel/mcpotel/internal/base/text"
	"github.com/mcpotel/mcpotel/internal/wire/frame"
	"github.com/mcpotel/mcpotel/internal/wire/recording"
)

// exportWire prints one stream, and says on stderr where the recording cannot give it exactly.
func exportWire(w io.Writer, selection *input.Selection, direction string) error {
	if err := oneRecording(selection.Paths()); err != nil {
		return err
	}
	seen, changed := map[string]*seqset.Set{}, 0
	err := selection.Frames(func(batch []recording.Entry) error {
		for _, e := range batch {
			f := &e.Frame
			if seen[e.Session.ID] == nil {
				seen[e.Session.ID] = new(seqset.Set)
			}
			if !e.IsFrame() || !seen[e.Session.ID].AddRange(f.Seq, f.Last()) {
				continue
			}
			if f.Kind == frame.Start && f.Header.Excerpt != nil {
				note("session %s is an excerpt, so the stream is not whole", f.Session)
			}
			if string(f.Kind) != direction && (f.Kind != frame.Message || string(f.Dir) != direction) {
				continue
			}
			if f.Decoded || f.Redacted {
				changed++
			}
			if f.Cut {
				note("%s:%d: this frame was cut; printing %s of its %s", e.Session.File, e.Number, text.Size(int64(len(f.Body))), text.Size(f.Size))
			}
			if _, err := fmt.Fprint(w, f.Body, f.EOL); err != nil {
				return err
			}
		}
		return nil
	})
	if changed > 0 {
		note("%s came compressed or held a secret, and so differ from the wire", text.Count(changed, "frame"))
	}
	for session, numbers := range seen {
		if lost := numbers.Missing(); lost > 0 {
			note("session %s lacks %s, so the stream may not be whole", session, text.Count(lost, "frame"))
		}
	}
	return err
}

// oneRecording refuses to run the streams of different servers together.
func oneRecording(paths []string) error {
	var choices []string
	for _, path := range paths {
		if len(paths) > 1 {
			if session, err := recording.FirstSession(path); err == nil {
				choices = append(choices, fmt.Sprintf("%s (%s)", session.ID, session.Start.Header.Label))
			}
		}
	}
	slices.Sort(choices)
	if choices = slices.Compact(choices); len(choices) > 1 {
		return fmt.Errorf("--format wire prints one recording; name its file, or one of these sessions: %s", strings.Join(choices[:min(len(choices), 10)], ", "))
	}
	return nil
}
