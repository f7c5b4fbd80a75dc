package input

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/mcpotel/mcpotel/internal/analysis/transcript"
	"github.com/mcpotel/mcpotel/internal/app/engine"
	"github.com/mcpotel/mcpotel/internal/base/lines"
	"github.com/mcpotel/mcpotel/internal/wire/frame"
	"github.com/mcpotel/mcpotel/internal/wire/recording"
)

type file struct {
	path string
	// named says that the user named this very file, so that a fault in it is an error.
	named bool
	// sessions are the ones to read. Nil means all.
	sessions map[string]bool

	// transcript is set for a transcript.
	transcript *transcript.Identity
	// stream is standard input or a pipe, which can be opened only once.
	stream *lines.Reader
	// text is all of a stream that must be read twice.
	text *string
}

// open adds the bytes that are read to count, if that is set.
func (f *file) open(count *atomic.Int64) (*lines.Reader, error) {
	switch {
	case f.text != nil:
		return lines.Decode(strings.NewReader(*f.text), f.stream.Name, lines.Position{})
	case f.stream != nil:
		return f.stream, nil
	case f.path == Stdin:
		return lines.Decode(os.Stdin, "stdin", lines.Position{})
	case count == nil:
		return lines.Open(f.path, lines.Position{})
	}
	src, err := os.Open(f.path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.path, errors.Unwrap(err))
	}
	return lines.Decode(counted{src, count}, f.path, lines.Position{})
}

type counted struct {
	io.ReadCloser
	count *atomic.Int64
}

func (c counted) Read(p []byte) (int, error) {
	n, err := c.ReadCloser.Read(p)
	c.count.Add(int64(n))
	return n, err
}

// BytesRead may be called while the selection is being read.
func (s *Selection) BytesRead() int64 { return s.bytesRead.Load() }

// Size is the size of the files that will be read.
func (s *Selection) Size() (size int64) {
	for _, f := range s.files {
		if info, err := os.Stat(f.path); err == nil {
			size += info.Size()
		}
	}
	return size
}

// done takes the outcome of reading a file, and returns it if it should end the command.
func (s *Selection) done(f *file, err error) error {
	switch {
	case err == nil:
		s.filesRead++
	case f.named:
		return err
	default:
		s.Warn(fmt.Errorf("skipped %w", err))
	}
	return nil
}

// Frames reads the recordings, for a command that has no use for transcripts.
func (s *Selection) Frames(use func([]recording.Entry) error) error {
	for _, f := range s.transcripts() {
		if err := s.done(f, fmt.Errorf("%s: a transcript holds no frames, only calls and their results", f.path)); err != nil {
			return err
		}
	}
	if err := s.eachRecording(use); err != nil {
		return err
	}
	return s.checkFolders("recordings")
}

// Hold keeps standard input and pipes in memory, so that the selection can be read again.
func (s *Selection) Hold() error {
	for _, f := range s.files {
		if f.stream != nil && f.text == nil {
			text, err := f.stream.Rest()
			if err != nil {
				return f.stream.Blame(err)
			}
			f.text = &text
		}
	}
	return nil
}

// Rehearse analyses the recordings without a word of their faults, which the reading that follows will tell.
func (s *Selection) Rehearse(analyse func(engine.Input) error) error {
	if err := s.Hold(); err != nil {
		return err
	}
	warn, damaged := s.Warn, s.Damaged
	s.Warn, s.Damaged = func(error) {}, nil
	defer func() { s.Warn, s.Damaged = warn, damaged }()
	return analyse(engine.Input{Frames: s.eachRecording, Narrow: s.narrow})
}

func (s *Selection) checkFolders(what string) error {
	if s.filesRead == 0 && len(s.folders) > 0 {
		return fmt.Errorf("%s: this folder holds no %s", s.folders[0], what)
	}
	return nil
}

func (s *Selection) eachRecording(use func([]recording.Entry) error) error {
	// Another file may hold more of a session, so none is given up before the last file.
	var abandoned []recording.Entry
	var sources []recording.Source
	goesOn := map[string]bool{}
	for _, f := range s.files {
		if f.transcript != nil {
			continue
		}
		var reached recording.Position
		source := recording.Source{
			Open:    func() (*recording.Reader, error) { return s.openRecording(f) },
			Reached: func(p recording.Position) { reached = p },
			Keep: func(e *recording.Entry) bool {
				wanted := f.sessions == nil || f.sessions[e.Session.ID]
				if wanted && e.Abandoned {
					abandoned = append(abandoned, *e)
				} else if e.Frame.Kind == frame.End {
					goesOn[e.Session.ID] = true
				}
				return wanted && !e.Abandoned
			},
			Done: func(err error) error {
				for id := range reached.Open {
					goesOn[id] = true
				}
				return s.done(f, err)
			},
		}
		if f.stream == nil && len(s.files) > 1 {
			source.Start = recording.StartOf(f.path)
		}
		sources = append(sources, source)
	}
	if err := recording.Merge(sources, s.reportingDamage(use)); err != nil {
		return err
	}
	return use(slices.DeleteFunc(abandoned, func(e recording.Entry) bool { return goesOn[e.Session.ID] }))
}

func (s *Selection) openRecording(f *file) (*recording.Reader, error) {
	live := f.stream == nil && recording.Live(f.path)
	reader, err := f.open(&s.bytesRead)
	if err != nil {
		return nil, err
	}
	reader.Growing = live
	r, err := recording.FromLines(reader)
	return r, explainForeign(err)
}

// reportingDamage wraps use, so that Damaged hears of each unreadable line.
func (s *Selection) reportingDamage(use func([]recording.Entry) error) func([]recording.Entry) error {
	return func(batch []recording.Entry) error {
		for i := range batch {
			if e := &batch[i]; e.Unreadable != "" && s.Damaged != nil {
				s.Damaged(e.Session.File, e.Number, e.Unreadable)
			}
		}
		return use(batch)
	}
}
