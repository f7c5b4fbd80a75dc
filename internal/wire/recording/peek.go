package recording

import (
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/mcpotel/mcpotel/internal/base/lines"
	"github.com/mcpotel/mcpotel/internal/wire/frame"
)

// FirstSession reads only the start of a file.
func FirstSession(path string) (*Session, error) {
	r, err := Open(path, Position{})
	if err != nil {
		return nil, err
	}
	defer r.Close()
	first, err := r.next(1)
	if err != nil {
		return nil, err
	}
	return first[0].Session, nil
}

// LastActive reads only the end of a file, for when something last happened.
// It looks past ticks, which keep the file of an idle session fresh.
func LastActive(file lines.File) time.Time {
	active := file.Info.ModTime()
	f, err := os.Open(file.Path)
	if err != nil {
		return active
	}
	defer f.Close()
	tail, _ := io.ReadAll(io.NewSectionReader(f, max(0, file.Info.Size()-lines.HeadSize), lines.HeadSize))
	for _, line := range slices.Backward(strings.Split(string(tail), "\n")) {
		if parsed, err := frame.Parse(line); err == nil {
			if active = parsed.Time; parsed.Kind != frame.Tick {
				break
			}
		}
	}
	return active
}

// StartOf is when a file's first session started, or zero if that is not known.
func StartOf(path string) time.Time {
	if session, err := FirstSession(path); err == nil {
		return session.Start.Time
	}
	return time.Time{}
}
