package hosts

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// bom is the byte order mark of UTF-8. A file that has one keeps it.
const bom = "\ufeff"

// Config is one config file of a host. Edits change it in memory, until [Config.Save].
type Config struct {
	Host *Host
	Path string
	// Servers are in the file's order. An edit replaces every one of them with a new value at the same index.
	Servers []*Server

	// original is the file as it was read, and text is that with the edits so far.
	original, text string
	isTOML         bool
}

// loadConfig reads a config. An empty file has no servers.
func loadConfig(host *Host, path string) (*Config, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, errors.Unwrap(err))
	}
	if bytes.IndexByte(data, 0) >= 0 { // as in UTF-16, which PowerShell writes
		return nil, fmt.Errorf("%s:1: this is not UTF-8, which hosts need; save it as that", path)
	}

	c := &Config{
		Host:     host,
		Path:     path,
		original: string(data),
		isTOML:   strings.EqualFold(filepath.Ext(path), ".toml"),
	}
	if err := c.parse(c.original); err != nil {
		return nil, err
	}
	return c, nil
}

// HasBOM reports whether the file starts with a byte order mark.
func (c *Config) HasBOM() bool { return strings.HasPrefix(c.text, bom) }

// Changed reports whether there is anything to save.
func (c *Config) Changed() bool { return c.text != c.original }

// Place names the line of a server, as FILE:LINE.
func (c *Config) Place(s *Server) string { return fmt.Sprintf("%s:%d", c.Path, s.Line) }

// parse makes text the config's content, and finds its servers. After an error the config is as it was.
func (c *Config) parse(text string) error {
	data := []byte(text)
	if strings.HasPrefix(text, bom) {
		// The parsers refuse the mark. Spaces in its place keep every offset.
		copy(data, strings.Repeat(" ", len(bom)))
	}

	parseSyntax := parseJSON
	isBlank := len(bytes.TrimSpace(data)) == 0
	if c.isTOML || isBlank { // a blank file is valid only as TOML
		parseSyntax = parseTOML
	}
	root, err := parseSyntax(data)
	if _, startsWithLine := errors.AsType[*syntaxError](err); startsWithLine {
		return fmt.Errorf("%s:%w", c.Path, err)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", c.Path, err)
	}

	c.text = text
	c.Servers = nil
	for _, key := range c.Host.serverKeys {
		c.collectServers(root, strings.Split(key, "."), "")
	}
	return nil
}

// collectServers follows path down from n, and adds the members of the object at its end to the servers.
func (c *Config) collectServers(n *node, path []string, project string) {
	if !n.is(objectNode) {
		return
	}
	for _, member := range n.children {
		if overridden := n.member(member.name) != member; overridden {
			continue
		}
		switch {
		case len(path) == 0:
			c.addServer(member, project)
		case path[0] == "*":
			c.collectServers(member, path[1:], member.name)
		case path[0] == member.name:
			c.collectServers(member, path[1:], project)
		}
	}
}

func (c *Config) addServer(entry *node, project string) {
	s := readServer(entry)
	if s == nil {
		return
	}
	s.Project = project
	s.Line = 1 + strings.Count(c.text[:entry.nameStart], "\n")
	c.Servers = append(c.Servers, s)
}
