package shim

import (
	"cmp"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/mcpotel/mcpotel/internal/analysis/redact"
	"github.com/mcpotel/mcpotel/internal/base/home"
	"github.com/mcpotel/mcpotel/internal/base/secret"
	"github.com/mcpotel/mcpotel/internal/capture/process"
	"github.com/mcpotel/mcpotel/internal/capture/shipper"
	"github.com/mcpotel/mcpotel/internal/model/run"
	"github.com/mcpotel/mcpotel/internal/wire/frame"
	"github.com/mcpotel/mcpotel/internal/wire/recording"
)

// session is the recording of one shim process, and its shipping.
// Whatever goes wrong in here earns a warning and never stops traffic.
type session struct {
	id     string
	writer *recording.Writer
	file   *os.File
	tail   *shipper.Tail
	// onEnd, if set, is called while the whole recording is still there.
	onEnd func()

	scrubbing sync.Mutex
	scrubber  *redact.Scrubber
}

// Append records frames. The Body of an HTTP request is its message, for the scrubber alone.
func (s *session) Append(frames []frame.Frame) {
	if s.scrubber != nil {
		s.scrubbing.Lock()
		for i := range frames {
			s.scrubber.Frame(&frames[i], frames[i].Body)
		}
		s.scrubbing.Unlock()
	}
	s.writer.Append(frames)
}

func stdioHeader(command []string) *frame.Header {
	cwd, _ := os.Getwd()
	command = secret.Command(command)
	return &frame.Header{
		Label:        process.Label(command, cwd),
		Transport:    frame.Stdio,
		Command:      command,
		Cwd:          cwd,
		Conversation: os.Getenv(run.ConversationEnv),
		Client:       process.Client(),
	}
}

func openSession(header *frame.Header, opts Options) *session {
	var random [8]byte
	_, _ = rand.Read(random[:]) // never fails
	id := hex.EncodeToString(random[:])
	header.Label, header.Run = cmp.Or(opts.Label, header.Label), opts.Run

	s := &session{id: id}
	var err error
	if opts.Redact {
		s.scrubber, err = redact.New(redact.Rules{Keys: opts.RedactKeys, Paths: opts.RedactPaths, Patterns: opts.RedactPatterns})
		start := frame.Frame{Header: header}
		s.scrubber.Frame(&start, "")
		header = start.Header
	}
	if err != nil {
		warn(fmt.Errorf("not recording, but traffic goes on: %w", err))
	} else {
		s.file = createRecording(opts.Out, recording.FileName(time.Now(), header.Label, id), id)
	}
	if s.file == nil {
		s.writer = recording.NewWriter(io.Discard, id, header, warn)
		return s
	}
	var start int64
	if info, err := s.file.Stat(); err == nil {
		if start = info.Size(); info.Mode().IsRegular() {
			recording.PostSignpost(id, s.file.Name())
		}
	}
	s.writer = recording.NewWriter(s.file, id, header, func(err error) {
		warn(fmt.Errorf("frames are being lost, but traffic goes on: %w", err))
	})
	if opts.Collector != "" {
		ship, err := shipper.New(opts.Collector, shipper.Access{CA: opts.CollectorCA, TokenFile: opts.CollectorTokenFile}, warn)
		if err == nil {
			s.tail, err = ship.StartTail(shipper.Session{ID: id, Writer: s.writer, File: s.file, Offset: start, Discard: opts.DiscardShipped})
		}
		if err != nil {
			warn(fmt.Errorf("not shipping frames: %w", err))
		}
	}
	return s
}

func (s *session) close(exit *frame.Exit, signals <-chan os.Signal) {
	if s.writer.End(exit); s.onEnd != nil {
		s.onEnd()
	}
	if s.tail != nil {
		awaitUnlessStopped(s.tail.Finish(), signals)
		if err := s.tail.Stop(); err != nil {
			warn(err)
		}
	} else if s.file != nil {
		_ = s.file.Close()
	}
}

// createRecording opens the place that was asked for, or else the best other one. It is nil if there is none.
func createRecording(out, name, session string) *os.File {
	var path string
	var err error
	switch info, statErr := os.Stat(out); {
	case out == "":
		path, err = home.SessionsDir()
		path = filepath.Join(path, name)
	case os.IsPathSeparator(out[len(out)-1]) || statErr == nil && info.IsDir():
		path = filepath.Join(out, name)
	case statErr == nil && carriesTraffic(info):
		err = fmt.Errorf("%s carries the server's traffic", out)
	default:
		path = out
	}
	var f *os.File
	if err == nil {
		if f, err = recording.OpenAppend(path); err == nil {
			return f
		}
	}

	other := filepath.Join(os.TempDir(), "mcpotel-"+name)
	if _, newer := errors.AsType[*frame.VersionError](err); newer || errors.Is(err, recording.ErrBusy) || errors.Is(err, recording.ErrForeign) {
		other = strings.TrimSuffix(path, filepath.Ext(path)) + "-" + session + ".jsonl"
	}
	f, otherErr := recording.OpenAppend(other)
	if otherErr != nil {
		warn(fmt.Errorf("not recording, but traffic goes on: %w", err))
		return nil
	}
	warn(fmt.Errorf("recording in %s instead: %w", other, err))
	return f
}

func carriesTraffic(info os.FileInfo) bool {
	if null, err := os.Stat(os.DevNull); err == nil && os.SameFile(info, null) {
		return false
	}
	for _, stream := range []*os.File{os.Stdin, os.Stdout} {
		if streamInfo, err := stream.Stat(); err == nil && os.SameFile(info, streamInfo) {
			return true
		}
	}
	return false
}
