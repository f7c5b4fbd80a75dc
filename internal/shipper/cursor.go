package shipper

import (
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/mcpotel/mcpotel/internal/atomicfile"
	"github.com/mcpotel/mcpotel/internal/frame"
	"github.com/mcpotel/mcpotel/internal/settings"
)

const cursorVersion = 1

// Cursor is how far a session has been acknowledged. Losing one only means sending frames again.
type Cursor struct {
	Version   int    `json:"version"`
	Session   string `json:"session"`
	File      string `json:"file"`
	Collector string `json:"collector"`
	// Seq is the last frame that the collector acknowledged.
	Seq int64 `json:"seq"`
	// Done says that the session is over and all of it was acknowledged.
	Done bool `json:"done"`
}

func (c Cursor) save() error {
	dir, err := settings.CursorsDir()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	c.Version = cursorVersion
	return atomicfile.Write(filepath.Join(dir, c.Session+".json"), func(w io.Writer) error { return json.NewEncoder(w).Encode(c) })
}

func loadCursor(session string) (Cursor, bool) {
	var c Cursor
	dir, err := settings.CursorsDir()
	if err != nil || !frame.ValidSession(session) {
		return c, false
	}
	data, err := os.ReadFile(filepath.Join(dir, session+".json"))
	if err != nil || json.Unmarshal(data, &c) != nil || c.Version != cursorVersion || c.Session != session {
		return Cursor{}, false
	}
	return c, true
}

// Waiting lists the sessions that a shim began to ship, that are not done, and whose recordings still exist.
func Waiting() []Cursor {
	dir, _ := settings.CursorsDir()
	entries, _ := os.ReadDir(dir)
	var waiting []Cursor
	for _, entry := range entries {
		if c, ok := loadCursor(strings.TrimSuffix(entry.Name(), ".json")); ok && !c.Done {
			if _, err := os.Stat(c.File); err == nil {
				waiting = append(waiting, c)
			}
		}
	}
	return waiting
}
