package hosts

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/mcpotel/mcpotel/internal/base/atomicfile"
	"github.com/mcpotel/mcpotel/internal/base/home"
	"github.com/mcpotel/mcpotel/internal/base/ids"
)

const bom = "\ufeff"

// Config is one file.
type Config struct {
	Host *Host
	Path string
	// Servers are in the file's order. An edit replaces them.
	Servers []*Server

	// read is the file as it was, and text as it is to be.
	read, text string
	isTOML     bool
}

// FindConfigs reads the named file or, without one, every config of the hosts that there is. It returns the faults of those that it cannot read.
func FindConfigs(among []*Host, file string) (found []*Config, faults []error) {
	if file != "" {
		host := Of(file)
		if len(among) == 1 {
			named := *among[0]
			named.Keys, host = host.Keys, &named
		}
		c, err := LoadConfig(host, file)
		if err != nil {
			return nil, []error{err}
		}
		return []*Config{c}, nil
	}
	var seen []fs.FileInfo
	for _, host := range among {
		for _, path := range host.Files() {
			info, err := os.Stat(path)
			if err != nil || slices.ContainsFunc(seen, func(other fs.FileInfo) bool { return os.SameFile(info, other) }) {
				continue
			}
			seen = append(seen, info)
			if c, err := LoadConfig(host, path); err != nil {
				faults = append(faults, err)
			} else {
				found = append(found, c)
			}
		}
	}
	return found, faults
}

// LoadConfig reads a config. An empty file has no servers.
func LoadConfig(host *Host, path string) (*Config, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, errors.Unwrap(err))
	}
	if bytes.IndexByte(data, 0) >= 0 {
		return nil, fmt.Errorf("%s:1: this is not UTF-8, which hosts need; save it as that", path)
	}
	c := &Config{Host: host, Path: path, read: string(data), isTOML: strings.EqualFold(filepath.Ext(path), ".toml")}
	return c, c.parse(c.read)
}

// HasBOM reports whether the file starts with a byte order mark, at which some hosts give up.
func (c *Config) HasBOM() bool { return strings.HasPrefix(c.text, bom) }

func (c *Config) parse(text string) error {
	data := []byte(text)
	if strings.HasPrefix(text, bom) {
		copy(data, "   ") // which keeps every offset
	}
	parse := parseJSON
	if c.isTOML || len(bytes.TrimSpace(data)) == 0 {
		parse = parseTOML
	}
	root, err := parse(data)
	if _, hasLine := errors.AsType[*syntaxError](err); hasLine {
		return fmt.Errorf("%s:%w", c.Path, err)
	} else if err != nil {
		return fmt.Errorf("%s: %w", c.Path, err)
	}
	c.text, c.Servers = text, nil
	for _, key := range c.Host.Keys {
		c.collect(root, strings.Split(key, "."), "")
	}
	return nil
}

func (c *Config) collect(n *node, path []string, project string) {
	if !n.is(object) {
		return
	}
	for _, child := range n.children {
		switch {
		case n.get(child.name) != child:
		case len(path) == 0:
			if s := readServer(child); s != nil {
				s.Project, s.Line = project, 1+strings.Count(c.text[:child.nameStart], "\n")
				c.Servers = append(c.Servers, s)
			}
		case path[0] == "*":
			c.collect(child, path[1:], child.name)
		case path[0] == child.name:
			c.collect(child, path[1:], project)
		}
	}
}

// Changed reports whether there is anything to save.
func (c *Config) Changed() bool { return c.text != c.read }

// Tracked reports whether git has the file. Where there is no git, nothing is.
func (c *Config) Tracked() bool {
	path, _ := filepath.EvalSymlinks(c.Path)
	path, _ = filepath.Abs(cmp.Or(path, c.Path))
	return exec.Command("git", "-c", "core.fsmonitor=false", "-C", filepath.Dir(path), "ls-files", "--error-unmatch", "--", ":(literal)"+filepath.Base(path)).Run() == nil
}

// Save replaces the file, or what it links to, and returns where its old bytes are kept.
func (c *Config) Save() (backup string, err error) {
	path, err := filepath.EvalSymlinks(c.Path)
	if err != nil {
		return "", err
	}
	info, err := os.Stat(path)
	if err != nil {
		return "", err
	}
	if info.Mode().Perm()&0o200 == 0 {
		return "", fmt.Errorf("%s is read-only", c.Path)
	}
	// A config holds credentials, so its copy stays out of the project.
	dir, err := home.BackupsDir()
	if err == nil {
		err = os.MkdirAll(dir, 0o700)
	}
	backup = filepath.Join(dir, fmt.Sprintf("%s-%s-%s-%s", time.Now().UTC().Format("20060102T150405Z"), c.Host.ID, ids.Short(path, c.read)[:8], strings.TrimPrefix(filepath.Base(path), ".")))
	if err == nil {
		err = atomicfile.Write(backup, func(w io.Writer) error { _, err := io.WriteString(w, c.read); return err })
	}
	if err != nil {
		return "", fmt.Errorf("%s was left alone, because no backup can be made: %w", c.Path, err)
	}
	return backup, atomicfile.WriteLike(path, info, func(w io.Writer) error {
		if now, err := os.ReadFile(path); err != nil || string(now) != c.read {
			return fmt.Errorf("%s changed meanwhile, and was left alone; try again", c.Path)
		}
		_, err := io.WriteString(w, c.text)
		return err
	})
}
