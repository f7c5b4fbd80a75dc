package mock

// A recording can be far larger than memory, so the mock keeps only where each message is, and reads
// it again when it is needed. A place is a line of a file and a position among that line's messages:
// in the line of the batch [A,B], A is at position 0 and B at 1. Lines that cannot be read in place,
// because the input is compressed, a pipe or in another format, are copied to a temporary spool file.

import (
	"bufio"
	"errors"
	"fmt"
	"math"
	"os"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"
	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/mcpotel/mcpotel/internal/base/lines"
	"github.com/mcpotel/mcpotel/internal/wire/frame"
	"github.com/mcpotel/mcpotel/internal/wire/jsonrpc"
	"github.com/mcpotel/mcpotel/internal/wire/recording"
)

const (
	// inSpool is the file number of the spool.
	inSpool         = 0
	spoolBufferSize = 256 << 10
	// cachedLines is how many batches stay parsed while their messages are located one by one.
	cachedLines = 4
)

// errCut is the error for a message of which the recording lacks a part, or that was no JSON on the wire.
var errCut = errors.New("it is not whole in the recording")

// lineRef is where a line of a recording is.
type lineRef struct {
	offset int64
	size   uint32
	// file is a number from 1 into the store's paths, or inSpool.
	file int32
}

// messageRef is where a message is. The zero value stands for no message.
type messageRef struct {
	line lineRef
	// position is the message's place among those of its line. It is less than the line's size, so it fits.
	position uint32
	// checksum only reveals a file that was changed after loading. No message is chosen by it.
	checksum uint32
}

// exists reports whether there is such a message.
func (r messageRef) exists() bool { return r.line.size > 0 }

func checksumOf(raw string) uint32 { return uint32(xxhash.Sum64String(raw)) }

// lineSize narrows a line's length for a lineRef, or fails if it does not fit.
func lineSize(length int64) (uint32, error) {
	if length > math.MaxUint32 {
		return 0, fmt.Errorf("a line of %d bytes is too long to serve", length)
	}
	return uint32(length), nil
}

// storedMessage is a message that was read back.
type storedMessage struct {
	jsonrpc.Message
	// redacted says that something in its line was scrubbed.
	redacted bool
}

// store remembers where messages are, and reads them back.
// It is filled by one goroutine. After finish, any number may read.
type store struct {
	paths []string
	// fileNumbers has the number of each path that was seen: inSpool for one that cannot be read in place.
	fileNumbers map[string]int32

	spool       *os.File
	spoolWriter *bufio.Writer
	spoolSize   int64

	// positions has, for the last few lines with several messages, the position of each message by its text.
	positions *simplelru.LRU[lineRef, map[string]uint32]
}

func newStore() *store {
	s := &store{fileNumbers: map[string]int32{}}
	s.positions, _ = simplelru.NewLRU[lineRef, map[string]uint32](cachedLines, nil) // fails only for a size below 1
	return s
}

// addLine returns where the line of an entry can be read again.
func (s *store) addLine(e *recording.Entry) (lineRef, error) {
	file := s.fileNumber(e.Session.File)
	isPlainText := e.To > 0
	if file == inSpool || !isPlainText {
		return s.spoolLine(e.Line)
	}

	size, err := lineSize(e.To - e.From)
	return lineRef{offset: e.From, size: size, file: file}, err
}

func (s *store) fileNumber(path string) int32 {
	if number, known := s.fileNumbers[path]; known {
		return number
	}

	number := int32(inSpool)
	info, err := os.Stat(path)
	if err == nil && info.Mode().IsRegular() && len(s.paths) < math.MaxInt32 {
		s.paths = append(s.paths, path)
		number = int32(len(s.paths))
	}
	s.fileNumbers[path] = number
	return number
}

func (s *store) spoolLine(line string) (lineRef, error) {
	size, err := lineSize(int64(len(line)))
	if err != nil {
		return lineRef{}, err
	}
	if s.spool == nil {
		if err := s.createSpool(); err != nil {
			return lineRef{}, err
		}
	}

	ref := lineRef{offset: s.spoolSize, size: size, file: inSpool}
	s.spoolSize += int64(size)
	_, err = s.spoolWriter.WriteString(line)
	return ref, err
}

func (s *store) createSpool() error {
	spool, err := os.CreateTemp("", "mcpotel-*")
	if err != nil {
		return err
	}
	// Without a name, even a killed process leaves nothing behind. Windows refuses this, so close tries again.
	_ = os.Remove(spool.Name())

	s.spool = spool
	s.spoolWriter = bufio.NewWriterSize(spool, spoolBufferSize)
	return nil
}

// messageLine is a stored line that holds messages.
type messageLine struct {
	ref lineRef
	// single says that the line is one sound message, with nothing beside it.
	single   bool
	redacted bool
}

// locate returns where a message of a line is. raw is the message's text.
func (s *store) locate(line messageLine, raw string) (messageRef, error) {
	ref := messageRef{line: line.ref, checksum: checksumOf(raw)}
	if line.single {
		return ref, nil
	}

	mayTakeSeveralLines := strings.ContainsAny(raw, "\n\r")
	if !mayTakeSeveralLines {
		if position, found := s.positionsIn(line.ref)[raw]; found {
			ref.position = position
			return ref, nil
		}
	}

	var err error
	ref.line, err = s.spoolLine(lineHolding(raw, line))
	return ref, err
}

// positionsIn reads a line back, and returns the position of each of its messages by its text.
// A line that cannot be read has none, so that its messages are copied instead.
func (s *store) positionsIn(line lineRef) map[string]uint32 {
	if positions, cached := s.positions.Get(line); cached {
		return positions
	}

	_ = s.flush() // the writer keeps its error for finish
	messages, _ := s.readLine(line)
	positions := make(map[string]uint32, len(messages))
	for i, m := range messages {
		positions[m.Raw] = uint32(i)
	}
	s.positions.Add(line, positions)
	return positions
}

// lineHolding makes a line of a recording with only one message of the original line.
func lineHolding(raw string, original messageLine) string {
	f := frame.Frame{
		Session:  "0",
		Seq:      1,
		Time:     time.Unix(0, 0).UTC(),
		Kind:     frame.Message,
		Dir:      frame.ToClient,
		Body:     raw,
		EOL:      "\n",
		Redacted: original.redacted,
	}
	return string(frame.Append(nil, &f))
}

func (s *store) flush() error {
	if s.spoolWriter == nil {
		return nil
	}
	return s.spoolWriter.Flush()
}

// finish ends the filling of the store.
func (s *store) finish() error {
	s.positions.Purge()
	return s.flush()
}

// close removes the spool, if there is one.
func (s *store) close() {
	if s.spool != nil {
		_ = s.spool.Close()
		_ = os.Remove(s.spool.Name())
	}
}

// read returns a message with the bytes that were recorded.
func (s *store) read(ref messageRef) (storedMessage, error) {
	messages, err := s.readLine(ref.line)
	if err != nil {
		return storedMessage{}, err
	}
	if int(ref.position) >= len(messages) || checksumOf(messages[ref.position].Raw) != ref.checksum {
		return storedMessage{}, s.changedError(ref.line)
	}
	return messages[ref.position], nil
}

func (s *store) readLine(line lineRef) ([]storedMessage, error) {
	file := s.spool
	if line.file != inSpool {
		var err error
		file, err = os.Open(s.pathOf(line))
		if err != nil {
			return nil, err
		}
		defer file.Close()
	}

	data := make([]byte, line.size)
	if _, err := file.ReadAt(data, line.offset); err != nil {
		return nil, s.changedError(line)
	}
	f, err := frame.Parse(lines.Trim(string(data)))
	if err != nil {
		return nil, s.changedError(line)
	}
	if f.Cut {
		return nil, errCut
	}

	var messages []storedMessage
	for _, m := range jsonrpc.Read(&f, math.MaxInt32).Messages {
		messages = append(messages, storedMessage{Message: m, redacted: f.Redacted})
	}
	return messages, nil
}

func (s *store) pathOf(line lineRef) string {
	if line.file == inSpool {
		return s.spool.Name()
	}
	return s.paths[line.file-1]
}

func (s *store) changedError(line lineRef) error {
	return fmt.Errorf("%s has changed since it was opened", s.pathOf(line))
}
