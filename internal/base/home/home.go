// Package home finds mcpotel's home and reads the settings kept there.
package home

import (
	"errors"
	"os"
	"os/user"
	"path/filepath"
)

// Dir is the folder that holds recordings, cursors and config.yaml.
func Dir() (string, error) {
	if home := os.Getenv("MCPOTEL_HOME"); home != "" {
		return filepath.Abs(ExpandTilde(home))
	}
	if userHome() == "" {
		return "", errors.New("this user has no home folder; set MCPOTEL_HOME")
	}
	return DefaultDir(), nil
}

// DefaultDir is the home of a shim whose host has stripped the environment.
func DefaultDir() string { return filepath.Join(userHome(), ".local", "state", "mcpotel") }

// BackupsDir is where wrap keeps the configs that it replaces.
func BackupsDir() (string, error) { return inHome("backups") }

// SessionsDir is where recordings go by default.
func SessionsDir() (string, error) { return inHome("sessions") }

// CursorsDir is where shippers note how far they got.
func CursorsDir() (string, error) { return inHome("cursors") }

// SignpostsDir is where running shims say that they record outside the home.
func SignpostsDir() (string, error) { return inHome("elsewhere") }

// AuthoritiesDir is where the HTTPS proxy keeps its certificate authorities.
func AuthoritiesDir() (string, error) { return inHome("authorities") }

func inHome(name string) (string, error) {
	home, err := Dir()
	return filepath.Join(home, name), err
}

// userHome also asks the user database, because hosts strip the environment.
func userHome() string {
	if home, err := os.UserHomeDir(); err == nil {
		return home
	}
	if u, err := user.Current(); err == nil {
		return u.HomeDir
	}
	return ""
}

// ExpandTilde does what a shell would have. Host configs are not read by one.
func ExpandTilde(path string) string {
	if home := userHome(); home != "" && (path == "~" || len(path) > 1 && path[0] == '~' && os.IsPathSeparator(path[1])) {
		return home + path[1:]
	}
	return path
}
