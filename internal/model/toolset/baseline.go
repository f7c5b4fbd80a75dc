package toolset

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/mcpotel/mcpotel/internal/base/lines"
)

const (
	baselineFormat  = "mcpotel-baseline"
	baselineVersion = 1
)

// ErrEmpty is wrapped for a file with nothing in it.
var ErrEmpty = errors.New("the file is empty")

// Baseline is the trusted tools of each server, by its label. docs/guides/drift.md describes its file.
type Baseline map[string]Tools

type baselineFile struct {
	Format  string                `json:"format"`
	Version int                   `json:"version"`
	Servers map[string]serverFile `json:"servers"`
}

type serverFile struct {
	Tools Tools `json:"tools"`
}

// Load reads a baseline, and refuses one that is damaged in any part.
func Load(path string) (Baseline, error) {
	r, err := lines.Open(path, lines.Position{})
	if err != nil {
		return nil, err
	}
	defer r.Close()
	data, err := r.Rest()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if data = strings.TrimRight(data, " \t\r\n\x1a"); data == "" {
		return nil, fmt.Errorf("%s: %w; `mcpotel baseline -o FILE` writes a baseline", path, ErrEmpty)
	}
	refuse := func(offset int, format string, args ...any) error {
		line := 1 + strings.Count(data[:min(offset, len(data))], "\n")
		return fmt.Errorf("%s:%d: %s", path, line, fmt.Sprintf(format, args...))
	}
	const repair = "; restore it, or delete it and save a new one"
	root := gjson.Parse(data)
	if root.Get("format").Str == "mcpotel" {
		return nil, refuse(0, "this is a recording, not a baseline; `mcpotel baseline -o FILE` makes one of it")
	}
	if bad, ok := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(data), new(json.RawMessage))); ok {
		return nil, refuse(int(bad.Offset), "the baseline is damaged: %v"+repair, bad)
	}
	switch version := root.Get("version"); {
	case root.Get("format").Str != baselineFormat:
		return nil, refuse(0, `this is no baseline, which has "format": %q`, baselineFormat)
	case version.Type == gjson.Number && version.Num > baselineVersion:
		return nil, refuse(version.Index, "the baseline has version %s, and this mcpotel reads up to %d; upgrade it", version.Raw, baselineVersion)
	case version.Num != baselineVersion || !root.Get("servers").IsObject():
		return nil, refuse(0, "the baseline is damaged: it lacks its version or its servers"+repair)
	}
	b := Baseline{}
	for label, server := range root.Get("servers").All() {
		if b[label.Str] != nil || !server.Get("tools").IsObject() {
			return nil, refuse(server.Index, "the baseline is damaged: server %q must be there once, with an object of tools"+repair, label.Str)
		}
		b[label.Str] = Tools{}
		for name, tool := range server.Get("tools").All() {
			if b[label.Str][name.Str] != nil || !tool.IsObject() {
				return nil, refuse(tool.Index, "the baseline is damaged: tool %q must be there once, as an object"+repair, name.Str)
			}
			b[label.Str][name.Str] = Define(Decode(tool.Raw))
		}
	}
	return b, nil
}

// Write writes the same bytes for the same definitions.
func (b Baseline) Write(w io.Writer) error {
	file := baselineFile{baselineFormat, baselineVersion, map[string]serverFile{}}
	for label, tools := range b {
		file.Servers[label] = serverFile{tools}
	}
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(file)
}
