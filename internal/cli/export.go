package cli

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpotel/mcpotel/internal/frame"
	"github.com/mcpotel/mcpotel/internal/input"
	"github.com/mcpotel/mcpotel/internal/otlp"
	"github.com/mcpotel/mcpotel/internal/pipeline"
	"github.com/mcpotel/mcpotel/internal/recording"
	"github.com/mcpotel/mcpotel/internal/seqset"
	"github.com/mcpotel/mcpotel/internal/text"
)

func exportCommand() *cobra.Command {
	var (
		a                      = analysis{Options: pipeline.Options{Redact: true}}
		format, direction, out string
	)
	cmd := &cobra.Command{
		Use:   "export --format FORMAT [INPUT...]",
		Short: "Write spans, or the exact bytes of a stream",
		Long: `Export writes its input in another form:

  otlp  the spans that a collector would send to a backend, as OTLP/JSON
  wire  the exact bytes of one stream, secrets and all

` + inputHelp,
		Example: `  mcpotel export --format otlp -o spans.json
  mcpotel export --format wire --direction s2c session.jsonl`,
		RunE: func(_ *cobra.Command, args []string) error {
			switch {
			case format == "":
				return errors.New("export needs --format otlp or --format wire")
			case format == "wire" && direction == "":
				return errors.New("--format wire needs --direction c2s, s2c or stderr")
			case format != "wire" && direction != "":
				return errors.New("--direction goes with --format wire")
			}
			selection, err := a.resolve(args)
			if err != nil {
				return err
			}
			announce(selection)
			defer nameDamage(selection)()
			return writeOutput(out, selection, func(w io.Writer) error {
				if format == "wire" {
					return exportWire(w, selection, direction)
				}
				doc := otlp.JSONWriter{Out: w}
				if err := a.run(selection, doc.Write); err != nil {
					return err
				}
				return doc.Close()
			})
		},
	}
	choiceFlag(cmd, &format, "format", "the form of the output", "otlp", "wire")
	choiceFlag(cmd, &direction, "direction", "the stream that --format wire prints", string(frame.ToServer), string(frame.ToClient), string(frame.Stderr))
	includeFlag(cmd, &a.Include)
	outFlag(cmd, &out)
	a.flags(cmd)
	return cmd
}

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
			if !e.IsFrame() || !seen[e.Session.ID].Add(f.Seq) {
				continue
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
		note("%s came compressed or held a credential, and so differ from the wire", text.Count(changed, "frame"))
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
