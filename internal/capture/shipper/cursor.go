package shipper

import (
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/mcpotel/mcpotel/internal/base/atomicfile"
	"github.com/mcpotel/mcpotel/internal/base/home"
	"github.com/mcpotel/mcpotel/internal/base/ids"
)

const cursorVersion = 1

// Cursor is how far one collector has acknowledged one session. Losing one only means sending frames again.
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
	dir, err := home.CursorsDir()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	c.Version = cursorVersion
	return atomicfile.Write(filepath.Join(dir, cursorName(c.Session, c.Collector)), func(w io.Writer) error { return json.NewEncoder(w).Encode(c) })
}

func cursorName(session, collector string) string {
	return session + "." + ids.Short(collector) + ".json"
}

func loadCursor(name string) (c Cursor, ok bool) {
	dir, err := home.CursorsDir()
	if err != nil {
		return c, false
	}
	data, err := os.ReadFile(filepath.Join(dir, name))
	ok = err == nil && json.Unmarshal(data, &c) == nil
	return c, ok && c.Version == cursorVersion && name == cursorName(c.Session, c.Collector)
}

// Waiting lists the sessions that a shim began to ship to this collector, that are not done, and whose recordings still exist.
func (s *Shipper) Waiting() []Cursor {
	dir, _ := home.CursorsDir()
	entries, _ := os.ReadDir(dir)
	var waiting []Cursor
	for _, entry := range entries {
		if !strings.HasSuffix(entry.Name(), cursorName("", s.Collector)) {
			continue
		}
		if c, ok := loadCursor(entry.Name()); ok && !c.Done {
			if _, err := os.Stat(c.File); err == nil {
				waiting = append(waiting, c)
			}
		}
	}
	return waiting
}

// Cursors returns every cursor, by session.
func Cursors() map[string][]Cursor {
	dir, _ := home.CursorsDir()
	entries, _ := os.ReadDir(dir)
	all := map[string][]Cursor{}
	for _, entry := range entries {
		if c, ok := loadCursor(entry.Name()); ok {
			all[c.Session] = append(all[c.Session], c)
		}
	}
	return all
}

// Remove deletes a cursor whose recording is gone.
func (c Cursor) Remove() {
	if dir, err := home.CursorsDir(); err == nil {
		_ = os.Remove(filepath.Join(dir, cursorName(c.Session, c.Collector))) // one that stays is passed over
	}
}
