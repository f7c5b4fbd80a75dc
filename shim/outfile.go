package shim

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/mcpotel/mcpotel/internal/base/home"
	"github.com/mcpotel/mcpotel/internal/wire/frame"
	"github.com/mcpotel/mcpotel/internal/wire/recording"
)

// createRecording opens the place that out asks for or, with a warning, the best other one.
// name is the file's name where out gives none. If both places fail, the error is the first one's.
func createRecording(out, name, sessionID string) (*os.File, error) {
	var file *os.File
	path, err := recordingPath(out, name)
	if err == nil {
		file, err = recording.OpenAppend(path)
	}
	if err == nil {
		return file, nil
	}

	fallback := filepath.Join(os.TempDir(), "mcpotel-"+name)
	if isTaken(err) {
		fallback = strings.TrimSuffix(path, filepath.Ext(path)) + "-" + sessionID + ".jsonl"
	}
	file, fallbackErr := recording.OpenAppend(fallback)
	if fallbackErr != nil {
		return nil, err
	}
	warnf("recording in %s instead: %w", fallback, err)
	return file, nil
}

// recordingPath resolves out, which is a file, a folder, or "" for mcpotel's home.
func recordingPath(out, name string) (string, error) {
	if out == "" {
		dir, err := home.SessionsDir()
		return filepath.Join(dir, name), err
	}

	info, err := os.Stat(out)
	exists := err == nil
	switch {
	case os.IsPathSeparator(out[len(out)-1]), exists && info.IsDir():
		return filepath.Join(out, name), nil
	case exists && carriesTraffic(info):
		return "", fmt.Errorf("%s carries the server's traffic", out)
	default:
		return out, nil
	}
}

// isTaken reports whether a file could not be opened only because of what it holds, or who is writing it.
// Its folder is then fine.
func isTaken(err error) bool {
	_, isNewerFormat := errors.AsType[*frame.VersionError](err)
	return isNewerFormat || errors.Is(err, recording.ErrBusy) || errors.Is(err, recording.ErrForeign)
}

// carriesTraffic reports whether a file is the shim's stdin or stdout, as /dev/stdout is.
func carriesTraffic(info os.FileInfo) bool {
	if null, err := os.Stat(os.DevNull); err == nil && os.SameFile(info, null) {
		return false
	}
	for _, stream := range []*os.File{os.Stdin, os.Stdout} {
		if streamInfo, err := stream.Stat(); err == nil && os.SameFile(info, streamInfo) {
			return true
		}
	}
	return false
}
