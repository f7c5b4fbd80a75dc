package hosts

// A config that was named to wrap may be anywhere. So that unwrap and doctor find it again, the home has a
// small file for each, in "wrapped". With a file each, two commands at once cannot lose each other's.

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/mcpotel/mcpotel/internal/base/atomicfile"
	"github.com/mcpotel/mcpotel/internal/base/home"
	"github.com/mcpotel/mcpotel/internal/base/ids"
)

// reminder is the content of one such file.
type reminder struct {
	Version int    `json:"version"`
	Path    string `json:"path"`
	Host    string `json:"host"`
}

func remindersDir() (string, error) {
	dir, err := home.Dir()
	return filepath.Join(dir, "wrapped"), err
}

// Remember notes a named config for [FindAllConfigs] if it has a wrapped server, and else forgets it.
func (c *Config) Remember() error {
	if !c.isNamed {
		return nil
	}
	dir, dirErr := remindersDir()
	path, pathErr := filepath.Abs(c.Path)
	if err := errors.Join(dirErr, pathErr); err != nil {
		return err
	}
	file := filepath.Join(dir, ids.Short(path)+".json")

	if !slices.ContainsFunc(c.Servers, (*Server).Wrapped) {
		if err := os.Remove(file); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	return atomicfile.Write(file, func(w io.Writer) error {
		return json.NewEncoder(w).Encode(reminder{Version: 1, Path: path, Host: c.Host.ID})
	})
}

// FindAllConfigs is [FindConfigs] for these hosts' own places, and for the files that were wrapped by name.
func FindAllConfigs(among []*Host) (found []*Config, errs []error) {
	sources := usualSources(among)
	for _, named := range rememberedSources() {
		isWanted := len(among) == len(All) || slices.Contains(among, named.host)
		at := indexOfFile(sources, named.path)
		switch {
		case at >= 0:
			sources[at].isNamed = true // its wrapped servers may be under any key
		case isWanted && exists(named.path):
			sources = append(sources, named)
		}
	}
	return loadAll(sources)
}

func rememberedSources() []source {
	dir, err := remindersDir()
	if err != nil {
		return nil
	}

	var sources []source
	for _, file := range matching(dir, "*.json") {
		var r reminder
		data, _ := os.ReadFile(file) // one that cannot be read is no JSON either
		if json.Unmarshal(data, &r) == nil {
			sources = append(sources, source{host: cmp.Or(Find(r.Host), otherHost), path: r.Path, isNamed: true})
		}
	}
	slices.SortFunc(sources, func(a, b source) int { return cmp.Compare(a.path, b.path) })
	return sources
}
