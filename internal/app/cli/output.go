package cli

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync/atomic"

	"github.com/mcpotel/mcpotel/internal/app/input"
	"github.com/mcpotel/mcpotel/internal/app/report"
	"github.com/mcpotel/mcpotel/internal/base/atomicfile"
	"github.com/mcpotel/mcpotel/internal/base/text"
)

const nothingMatches = "nothing matches the filter"

// writeOutput writes to stdout, or to a file that appears whole and is none of the inputs.
func writeOutput(path string, inputs []string, fill func(io.Writer) error) error {
	out := os.Stdout
	if path != "" && path != "-" {
		info, err := os.Stat(path)
		if err != nil {
			return atomicfile.Write(path, fill)
		}
		if isInput(info, inputs) {
			return fmt.Errorf("%s is an input; write to another file", path)
		}
		if target, err := filepath.EvalSymlinks(path); err == nil && info.Mode().IsRegular() {
			return atomicfile.Write(target, fill)
		}
		if out, err = os.OpenFile(path, os.O_WRONLY, 0); err != nil { // a device or a pipe
			return err
		}
		defer out.Close()
	}
	w := bufio.NewWriterSize(out, 64<<10)
	if err := fill(w); err != nil {
		return err
	}
	return w.Flush()
}

func isInput(out os.FileInfo, inputs []string) bool {
	for _, path := range inputs {
		info, err := os.Stat(path)
		if path == input.Stdin {
			info, err = os.Stdin.Stat()
		}
		if err == nil && os.SameFile(info, out) {
			return true
		}
	}
	return false
}

func writeJSON(w io.Writer, v any) error {
	enc := json.NewEncoder(w)
	enc.SetEscapeHTML(false)
	enc.SetIndent("", "  ")
	return enc.Encode(v)
}

// announceLatest names the run that was taken for want of an INPUT, where the output itself cannot.
func announceLatest(s *input.Selection) {
	if s.Latest != nil {
		note("latest %s", report.Title(s.Latest))
	}
}

// reportDamage reports unreadable lines on stderr, for commands whose output has no place for them.
// What it returns sums them up.
func reportDamage(selection *input.Selection) func() {
	const named = 5
	var count atomic.Int64
	selection.Damaged = func(file string, line int64, why string) {
		if count.Add(1) <= named {
			note("%s:%d: skipped an unreadable line: %s", file, line, why)
		}
	}
	return func() {
		if count.Load() > named {
			note("skipped %s in all", text.Count(count.Load(), "unreadable line"))
		}
	}
}
