package hosts

// This file serves a caller that is about to start a host, and needs the servers that it will use.

import (
	"path/filepath"
	"slices"
)

// ParseJSON reads a config that the host is given as text. source stands for its path in messages.
func (h *Host) ParseJSON(source, text string) (*Config, error) {
	c := &Config{Host: h, Path: source, original: text}
	return c, c.parse(text)
}

// ProjectFiles lists where the host's configs may be in a project's folder.
func (h *Host) ProjectFiles(folder string) []string {
	var files []string
	for _, name := range h.projectFiles {
		files = append(files, filepath.Join(folder, name))
	}
	return files
}

// UserFolder is the folder of the user's own config.
func (h *Host) UserFolder() string { return filepath.Dir(h.userFiles()[0]) }

// IsUsers reports whether the config is the user's own, which holds in every project.
func (c *Config) IsUsers() bool { return isAnyOf(c.Path, c.Host.userFiles()) }

// IsUsual reports whether the host, started from here, reads the config without being told to.
func (c *Config) IsUsual() bool { return isAnyOf(c.Path, c.Host.files()) }

// ServersInUse leaves out the servers that are disabled, and those of other projects than the working directory's.
func (c *Config) ServersInUse() []*Server {
	folders := projectFolders()
	return slices.DeleteFunc(slices.Clone(c.Servers), func(s *Server) bool {
		isOfOtherProject := s.Project != "" && !isAnyOf(s.Project, folders)
		return s.Disabled || isOfOtherProject
	})
}
