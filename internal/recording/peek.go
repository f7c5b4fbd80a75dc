package recording

import (
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/mcpotel/mcpotel/internal/frame"
)

// Peek reads only the two ends of a file, for its first session and for when something last happened.
func Peek(file File) (*Session, time.Time, error) {
	r, err := Open(file.Path, Position{})
	if err != nil {
		return nil, time.Time{}, err
	}
	defer r.Close()
	var first []Entry
	for len(first) == 0 && err == nil {
		var line string
		if line, err = r.readLine(); err == nil {
			first, err = r.add(nil, line)
		}
	}
	if err != nil {
		return nil, time.Time{}, err
	}
	return first[0].Session, lastActive(file), nil
}

// lastActive looks past ticks, which keep the file of an idle session fresh.
func lastActive(file File) time.Time {
	active := file.Info.ModTime()
	f, err := os.Open(file.Path)
	if err != nil {
		return active
	}
	defer f.Close()
	tail, _ := io.ReadAll(io.NewSectionReader(f, max(0, file.Info.Size()-sniffSize), sniffSize))
	for _, line := range slices.Backward(strings.Split(string(tail), "\n")) {
		if parsed, err := frame.Parse(line); err == nil {
			if active = parsed.Time; parsed.Kind != frame.Tick {
				break
			}
		}
	}
	return active
}
