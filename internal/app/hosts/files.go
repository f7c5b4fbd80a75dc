package hosts

// This file finds a host's config files, and the host of a config file.

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpotel/mcpotel/internal/base/home"
)

// files lists where the host's configs may be: the user's, and those of this project.
func (h *Host) files() []string { return slices.Concat(h.userFiles(), h.filesInReach()) }

// reach is which folders a host takes project configs from.
type reach int

const (
	// hereAndRoot are the [projectFolders].
	hereAndRoot reach = iota
	// upToRoot adds the folders between the two.
	upToRoot
	// upToRootOrTop also takes all folders above, outside a repository.
	upToRootOrTop
)

// filesInReach lists where the host's project configs may be, the nearest first.
func (h *Host) filesInReach() []string {
	folders := projectFolders()
	isInRepository := len(folders) == 2
	switch {
	case isInRepository && h.projectReach != hereAndRoot:
		folders = foldersUpTo(folders[0], folders[1])
	case len(folders) == 1 && h.projectReach == upToRootOrTop:
		folders = foldersUpTo(folders[0], "")
	}

	var files []string
	for _, folder := range folders {
		files = append(files, h.ProjectFiles(folder)...)
	}
	return files
}

// foldersUpTo lists dir and the folders above it, as far as last or else the top.
func foldersUpTo(dir, last string) []string {
	folders := []string{dir}
	for dir != last && dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
		folders = append(folders, dir)
	}
	return folders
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
	if file != "" {
		return loadAll([]source{{host: hostOfFile(file, among), path: file, isNamed: true}})
	}
	return loadAll(usualSources(among))
}

// source is a file to read as a config.
type source struct {
	host    *Host
	path    string
	isNamed bool
}

func loadAll(sources []source) (found []*Config, errs []error) {
	for _, s := range sources {
		config, err := loadConfig(s.host, s.path, s.isNamed)
		if err != nil {
			errs = append(errs, err)
			continue
		}
		found = append(found, config)
	}
	return found, errs
}

// usualSources are the configs that these hosts have in their own places. Several paths may lead to one file,
// and several hosts may read it. It then counts as the first's, unless only a later one is in use.
func usualSources(among []*Host) []source {
	var sources []source
	for _, host := range among {
		for _, path := range host.files() {
			at := indexOfFile(sources, path)
			switch {
			case at < 0 && exists(path):
				sources = append(sources, source{host: host, path: path})
			case at >= 0 && host.isInUse() && !sources[at].host.isInUse():
				sources[at] = source{host: host, path: path}
			}
		}
	}
	return sources
}

func indexOfFile(sources []source, path string) int {
	return slices.IndexFunc(sources, func(s source) bool { return isAnyOf(path, []string{s.path}) })
}

// isInUse reports whether the user has a config of the host's, or the folder for one.
func (h *Host) isInUse() bool {
	userHome := filepath.Clean(home.ExpandTilde("~"))
	return slices.ContainsFunc(h.userFiles(), func(path string) bool {
		folder := filepath.Dir(path)
		return exists(path) || folder != userHome && exists(folder)
	})
}

// hostOfFile is the host of a file that the user named: the only candidate, or else a guess by the file's place or name.
func hostOfFile(path string, candidates []*Host) *Host {
	if len(candidates) == 1 {
		return candidates[0]
	}
	usual := usualSources(All)
	if at := indexOfFile(usual, path); at >= 0 {
		return usual[at].host
	}

	absolute, _ := filepath.Abs(path)
	for _, known := range All {
		if known.hasFileLike(absolute) || isAnyOf(path, known.strayFiles()) {
			return known
		}
	}
	return otherHost
}

// isForMCP reports whether a file's name says that it is about MCP servers alone.
func isForMCP(path string) bool { return strings.Contains(strings.ToLower(filepath.Base(path)), "mcp") }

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
