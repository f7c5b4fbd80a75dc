package cli

// This file writes results, and keeps them from overwriting an input.

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/mcpotel/mcpotel/internal/analysis/transcript"
	"github.com/mcpotel/mcpotel/internal/app/input"
	"github.com/mcpotel/mcpotel/internal/base/atomicfile"
)

const outputBufferSize = 64 << 10

// isStdout reports whether a value of --out means standard output.
func isStdout(path string) bool { return path == "" || path == "-" }

// writeOutput has fill write to stdout, or to the file at path. That file appears whole
// or not at all, and must be none of the inputs.
func writeOutput(path string, inputs []string, fill func(io.Writer) error) error {
	if isStdout(path) {
		return writeBuffered(os.Stdout, fill)
	}

	info, err := os.Stat(path)
	if err != nil {
		return atomicfile.Write(path, fill)
	}
	if isInput(info, inputs) {
		return fmt.Errorf("%s is an input; write to another file", path)
	}
	if target, err := filepath.EvalSymlinks(path); err == nil && info.Mode().IsRegular() {
		return atomicfile.Write(target, fill) // so that a link stays a link
	}

	// A device or a pipe cannot be replaced.
	device, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	defer device.Close()
	return writeBuffered(device, fill)
}

// checkOutput tells ahead of time whether [writeOutput] can write to path. It changes nothing.
func checkOutput(path string, inputs []string) error {
	if isStdout(path) {
		return nil
	}

	if info, err := os.Stat(path); err == nil {
		switch {
		case info.IsDir():
			return fmt.Errorf("%s is a folder; name a file", path)
		case isInput(info, inputs):
			return fmt.Errorf("%s is an input; write to another file", path)
		case !info.Mode().IsRegular():
			return nil
		}
	}

	folder := filepath.Dir(path)
	if target, err := filepath.EvalSymlinks(path); err == nil {
		folder = filepath.Dir(target)
	}
	trial, err := os.CreateTemp(folder, ".mcpotel-")
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, errors.Unwrap(err))
	}
	return errors.Join(trial.Close(), os.Remove(trial.Name()))
}

func writeBuffered(out io.Writer, fill func(io.Writer) error) error {
	w := bufio.NewWriterSize(out, outputBufferSize)
	if err := fill(w); err != nil {
		return err
	}
	return w.Flush()
}

// isInput reports whether file is one of the inputs, under any name.
func isInput(file os.FileInfo, inputs []string) bool {
	for _, path := range inputs {
		if info, err := statInput(path); err == nil && os.SameFile(info, file) {
			return true
		}
	}
	return false
}

func statInput(path string) (os.FileInfo, error) {
	if path == input.Stdin {
		return os.Stdin.Stat()
	}
	return os.Stat(transcript.FileOf(path))
}

// checkRecordingPlace keeps a new recording out of the input, where it would be taken for the server's own.
func checkRecordingPlace(out string, selection *input.Selection) error {
	if out == "" {
		return nil
	}
	if info, err := os.Stat(out); err == nil && isInput(info, selection.Paths()) {
		return fmt.Errorf("%s is an input; record in another file", out)
	}
	for _, folder := range selection.Folders() {
		if isWithin(out, folder) {
			return fmt.Errorf("%s is within the input; record in another folder", out)
		}
	}
	return nil
}

// isWithin reports whether path is folder or is below it.
func isWithin(path, folder string) bool {
	// Without a working directory, the paths are compared as they are.
	absPath, _ := filepath.Abs(path)
	absFolder, _ := filepath.Abs(folder)
	relative, err := filepath.Rel(cmp.Or(absFolder, folder), cmp.Or(absPath, path))
	return err == nil && filepath.IsLocal(relative)
}

// writeJSON writes one indented document.
func writeJSON(w io.Writer, v any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(v)
}

// writeJSONLines writes each value on a line of its own.
func writeJSONLines[T any](w io.Writer, values []T) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	for _, v := range values {
		if err := encoder.Encode(v); err != nil {
			return err
		}
	}
	return nil
}
