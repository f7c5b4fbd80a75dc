package recording

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"
	"unicode"

	"github.com/mcpotel/mcpotel/internal/base/lines"
)

// ErrBusy says that a running process is writing the file.
var ErrBusy = errors.New("another mcpotel process is writing it")

// FileName names the file of one session. Sorted names are in order of time.
func FileName(started time.Time, label, session string) string {
	safe := []rune(strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '-' {
			return r
		}
		return '_'
	}, label))
	return fmt.Sprintf("%s-%s-%s.jsonl", started.UTC().Format("20060102T150405Z"), string(safe[:min(len(safe), 40)]), session)
}

// OpenAppend opens or creates a recording, private to the user, and locks it
// against other writers until it is closed. It refuses any other content.
func OpenAppend(path string) (*os.File, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		// A pipe that nobody reads must fail, not wait.
		return os.OpenFile(path, os.O_WRONLY|os.O_APPEND|syscall.O_NONBLOCK, 0)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	f, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	if err := prepare(f); err != nil {
		_ = f.Close()
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return f, nil
}

func prepare(f *os.File) error {
	// A reader that asks Live holds a shared lock for an instant, and is waited for.
	for try := 0; !tryLock(f, true); try++ {
		if try == 500 || Live(f.Name()) {
			return ErrBusy
		}
		time.Sleep(2 * time.Millisecond)
	}
	size, err := f.Seek(0, io.SeekEnd)
	if err != nil || size == 0 {
		return err
	}
	if err := checkAppendable(io.NewSectionReader(f, 0, size)); err != nil {
		return err
	}
	last := make([]byte, 1)
	if _, err := f.ReadAt(last, size-1); err != nil {
		return err
	}
	if last[0] != '\n' {
		_, err = f.WriteString("\n") // a torn line must not swallow the next one
	}
	return err
}

// checkAppendable checks that content is empty, or a recording in plain UTF-8.
func checkAppendable(content io.Reader) error {
	reader, err := lines.Decode(content, "", lines.Position{})
	if err != nil || !reader.Verbatim {
		return foreign("this is not a text file in UTF-8")
	}
	if err := recognise(reader.Head); !errors.Is(err, errEmpty) {
		return err
	}
	return nil
}

// Live reports whether a running process is writing the recording at path.
func Live(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer f.Close()
	return !tryLock(f, false)
}
