package hosts

// This file has the kinds of place in which hosts keep a user's files.

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"

	"github.com/mcpotel/mcpotel/internal/base/home"
)

// places lists where a file may be. It is a function because that depends on the environment.
type places func() []string

// inAny is for files in any of these places.
func inAny(all ...places) places {
	return func() []string {
		var files []string
		for _, some := range all {
			files = append(files, some()...)
		}
		return files
	}
}

// inHome is for files at these paths within the user's home folder.
func inHome(paths ...string) places {
	return func() []string { return within(home.ExpandTilde("~/"), paths) }
}

// inMovableFolder is for files in the folder that a variable names, or else in the usual one.
func inMovableFolder(variable, usualFolder string, paths ...string) places {
	return func() []string {
		return within(cmp.Or(os.Getenv(variable), home.ExpandTilde(usualFolder)), paths)
	}
}

// inConfigHome is for files in the config folder of the XDG convention, which some hosts follow on any system.
func inConfigHome(paths ...string) places {
	return inMovableFolder("XDG_CONFIG_HOME", "~/.config", paths...)
}

// inVariable is for files in a folder that only a variable names. The path "." is what the variable names itself.
func inVariable(variable string, paths ...string) places {
	return func() []string {
		folder := os.Getenv(variable)
		if folder == "" {
			return nil
		}
		return within(folder, paths)
	}
}

// inAppData is for a file within the system's folder for the settings of applications.
func inAppData(path string) places {
	return func() []string {
		folder, err := os.UserConfigDir()
		if err != nil {
			folder = home.ExpandTilde("~/.config")
		}
		files := []string{filepath.Join(folder, path)}
		if runtime.GOOS == "windows" {
			return files
		}

		// One home may be shared by macOS and Linux, so look in the places of both.
		onUnix := inHome("Library/Application Support/"+path, ".config/"+path)
		return append(files, onUnix()...)
	}
}

// inStorePackage is for the private copy of %APPDATA% that Windows gives an app from its Store.
func inStorePackage(app, path string) places {
	return func() []string {
		var files []string
		for _, packages := range inVariable("LOCALAPPDATA", "Packages")() {
			for _, folder := range matching(packages, app+"_*") {
				files = append(files, filepath.Join(folder, "LocalCache", "Roaming", path))
			}
		}
		return files
	}
}

// inHere is for files at these paths within the working directory.
func inHere(paths ...string) places {
	return func() []string { return within(".", paths) }
}

// inProject is for files at these paths within the project.
func inProject(paths ...string) places {
	return func() []string {
		var files []string
		for _, folder := range projectFolders() {
			files = append(files, within(folder, paths)...)
		}
		return files
	}
}

func within(folder string, paths []string) []string {
	var files []string
	for _, path := range paths {
		files = append(files, filepath.Join(folder, path))
	}
	return files
}

// matching lists what a folder has with such a name. Unlike a glob, it takes the folder's own path as it is.
func matching(folder, pattern string) []string {
	entries, _ := os.ReadDir(folder) // a folder that is missing has nothing
	var paths []string
	for _, entry := range entries {
		if matches, _ := filepath.Match(pattern, entry.Name()); matches {
			paths = append(paths, filepath.Join(folder, entry.Name()))
		}
	}
	return paths
}
