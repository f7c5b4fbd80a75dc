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
	// recordingFormat is the format of the file that is most often given by mistake.
	recordingFormat = "mcpotel"
)

// ErrEmpty is wrapped for a file with nothing in it.
var ErrEmpty = errors.New("the file is empty")

// Baseline is the trusted tools of each server, by its label. docs/guides/drift.md describes its file.
type Baseline map[string]Tools

// baselineFile is a Baseline as it is written.
type baselineFile struct {
	Format  string                 `json:"format"`
	Version int                    `json:"version"`
	Servers map[string]serverEntry `json:"servers"`
}

type serverEntry struct {
	Tools Tools `json:"tools"`
}

// Write writes the baseline's file. The same definitions always give the same bytes.
func (b Baseline) Write(w io.Writer) error {
	file := baselineFile{Format: baselineFormat, Version: baselineVersion, Servers: map[string]serverEntry{}}
	for label, tools := range b {
		file.Servers[label] = serverEntry{Tools: tools}
	}

	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(file)
}

// Load reads a baseline's file, and refuses one that is damaged in any part.
func Load(path string) (Baseline, error) {
	content, err := readText(path)
	if err != nil {
		return nil, err
	}
	if content == "" {
		return nil, fmt.Errorf("%s: %w; `mcpotel baseline -o FILE` writes a baseline", path, ErrEmpty)
	}

	p := baselineParser{path: path, content: content}
	root := gjson.Parse(content)
	if err := p.checkFormat(root); err != nil {
		return nil, err
	}
	return p.parseServers(root.Get("servers"))
}

// readText returns a file's text without trailing space, and without the Ctrl-Z that some Windows tools add.
func readText(path string) (string, error) {
	reader, err := lines.Open(path, lines.Position{})
	if err != nil {
		return "", err
	}
	defer reader.Close()

	content, err := reader.Rest()
	if err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	return strings.TrimRight(content, " \t\r\n\x1a"), nil
}

// baselineParser reads a baseline with gjson which, unlike encoding/json,
// shows a member that is there twice and says where each value is.
type baselineParser struct {
	path, content string
}

// checkFormat makes sure that the file is a baseline, of a version that can be read.
func (p baselineParser) checkFormat(root gjson.Result) error {
	format := root.Get("format").Str
	// This comes first, since a recording has many lines and so is no valid JSON.
	if format == recordingFormat {
		return p.errorAt(0, "this is a recording, not a baseline; `mcpotel baseline -o FILE` makes one of it")
	}
	err := json.Unmarshal([]byte(p.content), new(json.RawMessage))
	if syntaxError, ok := errors.AsType[*json.SyntaxError](err); ok {
		return p.damagedAt(int(syntaxError.Offset), syntaxError.Error())
	}
	if format != baselineFormat {
		return p.errorAt(0, fmt.Sprintf(`this is no baseline, which has "format": %q`, baselineFormat))
	}

	version := root.Get("version")
	if version.Type == gjson.Number && version.Num > baselineVersion {
		return p.errorAt(version.Index, fmt.Sprintf(
			"the baseline has version %s, and this mcpotel reads up to %d; upgrade it", version.Raw, baselineVersion))
	}
	if version.Num != baselineVersion || !root.Get("servers").IsObject() {
		return p.damagedAt(0, "it lacks its version or its servers")
	}
	return nil
}

func (p baselineParser) parseServers(servers gjson.Result) (Baseline, error) {
	baseline := Baseline{}
	for label, server := range servers.All() {
		listed := server.Get("tools")
		if baseline[label.Str] != nil || !listed.IsObject() {
			problem := fmt.Sprintf("server %q must be there once, with an object of tools", label.Str)
			return nil, p.damagedAt(server.Index, problem)
		}
		tools, err := p.parseTools(listed)
		if err != nil {
			return nil, err
		}
		baseline[label.Str] = tools
	}
	return baseline, nil
}

func (p baselineParser) parseTools(listed gjson.Result) (Tools, error) {
	tools := Tools{}
	for name, tool := range listed.All() {
		if tools[name.Str] != nil || !tool.IsObject() {
			return nil, p.damagedAt(tool.Index, fmt.Sprintf("tool %q must be there once, as an object", name.Str))
		}
		tools[name.Str] = Define(Decode(tool.Raw))
	}
	return tools, nil
}

func (p baselineParser) damagedAt(offset int, problem string) error {
	return p.errorAt(offset, "the baseline is damaged: "+problem+"; restore it, or delete it and save a new one")
}

// errorAt returns an error that names the line of a byte in the file.
func (p baselineParser) errorAt(offset int, message string) error {
	line := 1 + strings.Count(p.content[:min(offset, len(p.content))], "\n")
	return fmt.Errorf("%s:%d: %s", p.path, line, message)
}
