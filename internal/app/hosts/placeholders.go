package hosts

// A value in a config may have placeholders, which the host fills in before it uses the value:
//
//	"${HOME}/bin/db"  "${PORT:-80}"  "${env:KEY}"  "{env:KEY}"    variables of the host's environment
//	"${workspaceFolder}/db"  "${CLAUDE_PLUGIN_ROOT}/db"            folders that the host knows
//	"${input:key}"  "{file:~/.key}"                                what only the host can look up

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/mcpotel/mcpotel/internal/base/home"
)

// placeholderStyle is which placeholders a host fills in.
type placeholderStyle int

const (
	bracedPlaceholders placeholderStyle = iota
	// barePlaceholders are $NAME as well as the braced ones.
	barePlaceholders
	noPlaceholders
)

var placeholderPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\$\{[^}]*\}|\{(?:env|file):[^}]*\}|\$[A-Za-z_]\w*`)
})

// Piece is a part of a value: a variable, a placeholder that only the host can fill in, or plain text.
type Piece struct {
	// Text is the plain text, a variable's default, or the placeholder as it is written.
	Text string
	// Variable is the name of the variable, or "".
	Variable string
	// OnlyHostKnows is set for a placeholder such as ${input:key}.
	OnlyHostKnows bool

	// ifUnset is what hosts leave in place of a variable that is not set.
	ifUnset    string
	hasDefault bool
}

// Pieces splits a value of this config at its placeholders. Those for folders become plain text.
func (c *Config) Pieces(value string) []Piece {
	var pieces []Piece
	done := 0
	for _, at := range placeholderPattern().FindAllStringIndex(value, -1) {
		placeholder := value[at[0]:at[1]]
		if c.Host.fillsIn(placeholder) {
			pieces = append(pieces, Piece{Text: value[done:at[0]]}, c.readPlaceholder(placeholder))
			done = at[1]
		}
	}
	return append(pieces, Piece{Text: value[done:]})
}

func (h *Host) fillsIn(placeholder string) bool {
	isBraced := strings.HasSuffix(placeholder, "}")
	return h.placeholders == barePlaceholders || h.placeholders == bracedPlaceholders && isBraced
}

func (c *Config) readPlaceholder(placeholder string) Piece {
	inside := strings.TrimPrefix(strings.Trim(placeholder, "${}"), "env:")
	name, fallback, hasDefault := strings.Cut(inside, ":-")
	switch name {
	case "userHome":
		return Piece{Text: home.ExpandTilde("~")}
	case "workspaceFolder", "CLAUDE_PROJECT_DIR":
		return Piece{Text: c.projectFolder()}
	case "workspaceFolderBasename":
		return Piece{Text: filepath.Base(c.projectFolder())}
	case "CLAUDE_PLUGIN_ROOT":
		return Piece{Text: c.pluginFolder()}
	case "pathSeparator", "/":
		return Piece{Text: string(filepath.Separator)}
	}

	if name == "CLAUDE_PLUGIN_DATA" || !isVariableName(name) {
		return Piece{Text: placeholder, OnlyHostKnows: true}
	}
	variable := Piece{Variable: name, Text: fallback, hasDefault: hasDefault}
	if !strings.Contains(placeholder, ":") {
		variable.ifUnset = placeholder
	}
	return variable
}

func isVariableName(name string) bool { return regexp.MustCompile(`^[A-Za-z_]\w*$`).MatchString(name) }

// Expand fills in a value as the host would if it were started from here.
// unfilled is a placeholder that only the host can fill in, or "".
func (c *Config) Expand(value string) (expanded, unfilled string) {
	var b strings.Builder
	for _, piece := range c.Pieces(value) {
		if piece.OnlyHostKnows {
			unfilled = piece.Text
		}
		filled, isSet := os.LookupEnv(piece.Variable)
		if !isSet {
			filled = piece.ifUnset
		}
		b.WriteString(cmp.Or(filled, piece.Text))
	}

	if c.Host.expandsTilde {
		return home.ExpandTilde(b.String()), unfilled
	}
	return b.String(), unfilled
}

// WorkingDir is the folder in which the host would start a server.
func (c *Config) WorkingDir(s *Server) string {
	project := cmp.Or(s.Project, c.projectFolder())
	cwd, _ := c.Expand(s.Cwd)
	cwd = home.ExpandTilde(cwd)
	if filepath.IsAbs(cwd) {
		return cwd
	}
	return filepath.Join(project, cwd)
}

// projectFolder is the project that the config lies in or, for a user's config, the working directory.
func (c *Config) projectFolder() string {
	cwd, _ := os.Getwd()
	return cmp.Or(c.ownProject(), cwd)
}

func (c *Config) isInProject() bool { return c.ownProject() != "" }

// ownProject is the folder of which the config is a project file, or "".
func (c *Config) ownProject() string {
	if c.IsUsers() {
		return ""
	}
	path, _ := filepath.Abs(c.Path)
	// The longest comes last: .opencode/opencode.json after opencode.json.
	for _, name := range slices.Backward(c.Host.projectFiles) {
		if folder, found := strings.CutSuffix(path, filepath.FromSlash("/"+name)); found {
			return folder
		}
	}
	return ""
}

// pluginFolder is the root of the Claude Code plugin that the config would belong to.
func (c *Config) pluginFolder() string {
	folder, _ := filepath.Abs(filepath.Dir(c.Path))
	return strings.TrimSuffix(folder, string(filepath.Separator)+".claude-plugin")
}
