package hosts

// This file finds a host's config files, and the host of a config file.

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// files lists where the host's configs may be: the user's, and those of this project.
func (h *Host) files() []string {
	files := h.userFiles()
	for _, folder := range projectFolders() {
		for _, name := range h.projectFiles {
			files = append(files, filepath.Join(folder, name))
		}
	}
	return files
}

// projectFolders are the working directory and, if it is within a git repository, the root of that.
func projectFolders() []string {
	cwd, err := os.Getwd()
	if err != nil {
		return nil
	}
	for dir := cwd; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, ".git")); err == nil {
			return []string{cwd, dir}
		}
	}
	return []string{cwd}
}

// FindConfigs reads every config that these hosts have or, if file is not "", only that one.
// It also returns an error for each file that it cannot read.
func FindConfigs(among []*Host, file string) (found []*Config, errs []error) {
	load := func(host *Host, path string) {
		config, err := loadConfig(host, path)
		if err != nil {
			errs = append(errs, err)
			return
		}
		found = append(found, config)
	}

	if file != "" {
		load(hostOfFile(file, among), file)
		return found, errs
	}

	// Several paths may lead to one file.
	var seen []string
	for _, host := range among {
		for _, path := range host.files() {
			if !exists(path) || isAnyOf(path, seen) {
				continue
			}
			seen = append(seen, path)
			load(host, path)
		}
	}
	return found, errs
}

// hostOfFile is the host of a file that the user named: the only candidate, or else a guess by the file's name.
// The file may be in any host's format, so its servers are looked for under the keys of all.
func hostOfFile(path string, candidates []*Host) *Host {
	host := Host{ID: "other", Name: "its host", userFiles: inAny(), inherits: isBasicVariable}
	var keys []string
	for _, known := range All {
		keys = append(keys, known.serverKeys...)
		if known.hasFileLike(path) {
			host = *known
		}
	}
	if len(candidates) == 1 {
		host = *candidates[0]
	}

	slices.Sort(keys)
	host.serverKeys = slices.Compact(keys)
	return &host
}

// commonNames are those that the configs of many programs have.
var commonNames = []string{"settings.json", "mcp.json", "config.json", "config.toml"}

// hasFileLike reports whether path has the name of one of the host's configs.
// Where that name is a common one, such as settings.json, the name of its folder must match too.
func (h *Host) hasFileLike(path string) bool {
	const separator = string(filepath.Separator)
	for _, own := range slices.Concat(h.userFiles(), h.projectFiles) {
		ending := filepath.Base(own)
		if slices.Contains(commonNames, ending) {
			ending = filepath.Join(filepath.Base(filepath.Dir(own)), ending)
		}
		if strings.HasSuffix(separator+path, separator+ending) {
			return true
		}
	}
	return false
}

// isAnyOf reports whether path leads to the same file as one of the others.
func isAnyOf(path string, others []string) bool {
	info, err := os.Stat(path)
	return err == nil && slices.ContainsFunc(others, func(other string) bool {
		otherInfo, err := os.Stat(other)
		return err == nil && os.SameFile(info, otherInfo)
	})
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
