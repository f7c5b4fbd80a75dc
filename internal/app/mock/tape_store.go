package mock

import (
	"bufio"
	"errors"
	"fmt"
	"math"
	"os"

	"github.com/cespare/xxhash/v2"

	"github.com/mcpotel/mcpotel/internal/base/lines"
	"github.com/mcpotel/mcpotel/internal/wire/frame"
	"github.com/mcpotel/mcpotel/internal/wire/jsonrpc"
	"github.com/mcpotel/mcpotel/internal/wire/recording"
)

// Ref is where a message is. The zero Ref is none.
type Ref struct {
	offset int64
	size   uint32
	// source is a file's number from 1, or 0 for the spool. pick tells the messages of one line apart.
	source, pick uint16
}

// Exists reports whether there is such a message.
func (r Ref) Exists() bool { return r.size > 0 }

func pickOf(raw string) uint16 { return uint16(xxhash.Sum64String(raw)) }

// store finds lines again: in their own file where that is plain text, and else in a copy.
type store struct {
	paths   []string
	numbers map[string]uint16
	spool   *os.File
	writer  *bufio.Writer
	spooled int64
}

func (s *store) keep(e *recording.Entry) (Ref, error) {
	if number, ok := s.number(e); ok {
		return Ref{offset: e.From, size: uint32(e.To - e.From), source: number}, nil
	}
	return s.copy(e.Line)
}

func (s *store) number(e *recording.Entry) (uint16, bool) {
	number, known := s.numbers[e.Session.File]
	if !known && len(s.paths) < math.MaxUint16 {
		if info, err := os.Stat(e.Session.File); err == nil && info.Mode().IsRegular() {
			s.paths = append(s.paths, e.Session.File)
			number = uint16(len(s.paths))
		}
		s.numbers[e.Session.File] = number
	}
	return number, number > 0 && e.To > 0 && e.To-e.From < math.MaxUint32
}

func (s *store) copy(line string) (ref Ref, err error) {
	if s.spool == nil {
		if s.spool, err = os.CreateTemp("", "mcpotel-*"); err != nil {
			return Ref{}, err
		}
		_ = os.Remove(s.spool.Name()) // so that even a kill leaves nothing; Windows refuses, and close tries again
		s.writer = bufio.NewWriterSize(s.spool, 256<<10)
	}
	ref = Ref{offset: s.spooled, size: uint32(len(line))}
	s.spooled += int64(len(line))
	_, err = s.writer.WriteString(line)
	return ref, err
}

func (s *store) flush() error {
	if s.writer == nil {
		return nil
	}
	return s.writer.Flush()
}

// Close lets go of the copy, if one was made.
func (s *store) Close() {
	if s.spool != nil {
		_ = s.spool.Close()
		_ = os.Remove(s.spool.Name())
	}
}

// Message is one that was read back.
type Message struct {
	jsonrpc.Message
	Redacted bool
}

// ErrCut is the error for a message of which the recording lacks a part, or that was no JSON on the wire.
var ErrCut = errors.New("it is not whole in the recording")

// Read returns a message's bytes as they were recorded.
func (s *store) Read(ref Ref) (Message, error) {
	file := s.spool
	if ref.source > 0 {
		var err error
		if file, err = os.Open(s.paths[ref.source-1]); err != nil {
			return Message{}, err
		}
		defer file.Close()
	}
	data := make([]byte, ref.size)
	_, err := file.ReadAt(data, ref.offset)
	f, parseErr := frame.Parse(lines.Trim(string(data)))
	if err == nil && parseErr == nil {
		if f.Cut {
			return Message{}, ErrCut
		}
		for _, m := range jsonrpc.Read(&f, math.MaxInt32).Messages {
			if pickOf(m.Raw) == ref.pick {
				return Message{m, f.Redacted}, nil
			}
		}
	}
	return Message{}, fmt.Errorf("%s has changed since it was opened", file.Name())
}
