package mcploopprocessor

import (
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"
)

// role is what a call does to the world, as far as its name or command tells.
type role uint8

const (
	// acting is the role of whatever is not known. It may change something.
	acting role = iota
	reading
	changing
	// editing changes a file in a way that its arguments spell out.
	editing
	// checking is meant to be done again after each change.
	checking
	waiting
	// noting is an agent talking to itself.
	noting
)

func (r role) writes() bool { return r == changing || r == editing }

func byRole(lists map[role]string) map[string]role {
	roles := map[string]role{}
	for r, list := range lists {
		for word := range strings.FieldsSeq(list) {
			roles[word] = r
		}
	}
	return roles
}

var (
	// hostTools are those whose names would mislead.
	hostTools = byRole(map[role]string{
		noting: "TodoWrite TodoRead update_plan todowrite todoread write_todos update_topic " +
			"tracker_create_task tracker_update_task tracker_add_dependency tracker_visualize report_intent update_todo task_complete",
		reading:  "webfetch websearch codesearch lsp rg",
		editing:  "multiedit",
		waiting:  "BashOutput TaskOutput read_background_output read_bash read_powershell read_agent",
		changing: "write_stdin write_bash write_powershell write_agent",
	})
	verbs = byRole(map[role]string{
		reading: "read get list search find query fetch view show describe lookup look grep glob ls cat inspect count calculate extract snapshot screenshot status",
		changing: "create update delete remove add set put post insert move rename copy save send commit push append upload " +
			"click type press scroll fill select navigate goto",
		editing:  "write edit modify patch replace",
		checking: "test tests build compile lint typecheck diagnostics",
		waiting:  "wait sleep poll await",
		noting:   "think thinking sequentialthinking",
	})
	programs = byRole(map[role]string{
		reading: "cd pwd ls tree cat nl head tail grep egrep rg find fd wc stat file du df which echo printf sed awk cut sort uniq tr rev jq diff basename dirname realpath md5sum sha256sum",
		editing: "apply_patch patch tee",
		waiting: "sleep",
	})
)

func roleOf(tool, arguments string) role {
	if tool == "write_stdin" && gjson.Get(arguments, "chars").Str == "" {
		return waiting
	}
	if tool == "exec" && onlyPolls(arguments) {
		return waiting
	}
	if r, ok := hostTools[tool]; ok {
		return r
	}
	r := roleOfName(tool)
	switch command := commandIn(arguments); {
	case r == acting && strings.Contains(arguments, "*** Begin Patch"):
		return editing
	case command == "":
	case r == acting:
		return roleOfCommand(command)
	case r == editing && roleOfName(command) == reading && !strings.Contains(command, " "): // an editor that can also view
		return reading
	}
	return r
}

var sendsChars = lazily(`chars["']?\s*:\s*["'\x60][^"'\x60]`)

// onlyPolls reports whether a script of Codex's does nothing but read the output of a running command.
func onlyPolls(script string) bool {
	polls := strings.Count(script, "tools.write_stdin(")
	return polls > 0 && polls == strings.Count(script, "tools.") && !sendsChars().MatchString(script)
}

// roleOfName goes by the first verb, so that get_post reads and post_status changes.
func roleOfName(tool string) role {
	start, previous := 0, ' '
	for i, r := range tool + " " {
		if !unicode.IsLetter(r) || unicode.IsUpper(r) && unicode.IsLower(previous) {
			if role, ok := verbs[strings.ToLower(tool[start:i])]; ok {
				return role
			}
		}
		if unicode.IsLetter(r) && (!unicode.IsLetter(previous) || unicode.IsUpper(r) && unicode.IsLower(previous)) {
			start = i
		}
		previous = r
	}
	return acting
}

func isCommandKey(key string) bool { return key == "command" || key == "cmd" }

func commandIn(arguments string) string {
	for key, value := range gjson.Parse(arguments).All() {
		if isCommandKey(key.Str) {
			return commandText(value)
		}
	}
	return ""
}

// commandText is the script of a list such as ["bash", "-lc", SCRIPT], or else the list as one line.
func commandText(value gjson.Result) string {
	var words []string
	for _, word := range value.Array() {
		words = append(words, word.String())
	}
	if len(words) == 3 && strings.HasSuffix(words[0], "sh") && strings.HasPrefix(words[1], "-") {
		return words[2]
	}
	return strings.Join(words, " ")
}

// roleOfCommand is reading only if every program in a shell command is known to.
func roleOfCommand(command string) role {
	found := reading
	for _, words := range splitCommand(command) {
		r := programs[words[0]]
		if i := slices.IndexFunc(words, func(word string) bool { return word == "xargs" || word == "-exec" }); i >= 0 {
			// These do what the program that they run does.
			if r = acting; programs[firstOperand(words[i+1:])] == reading {
				r = reading
			}
		}
		has := func(options ...string) bool {
			return slices.ContainsFunc(words[1:], func(word string) bool { return slices.Contains(options, word) })
		}
		switch {
		case r == editing, slices.Contains(words, "sed") && slices.ContainsFunc(words, isInPlace), r == reading && writesFile(words):
			return editing
		case writesFile(words):
			found = acting // it may only be keeping a log
		case r == waiting || words[0] == "do" && has("sleep"):
			found = waiting
		case words[0] == "git" && len(words) > 1 && slices.Contains([]string{"status", "diff", "log", "show"}, words[1]):
		case found == reading && (r != reading || has("-delete")):
			found = acting
		}
	}
	return found
}

func firstOperand(words []string) string {
	for _, word := range words {
		if !strings.HasPrefix(word, "-") {
			return word
		}
	}
	return ""
}

func isInPlace(word string) bool { return strings.HasPrefix(word, "-i") || word == "--in-place" }

func writesFile(words []string) bool {
	for i, word := range words {
		target := strings.TrimLeft(word, ">")
		if target == "" && i+1 < len(words) {
			target = words[i+1]
		}
		if word[0] == '>' && target != "" && target != "/dev/null" {
			return true
		}
	}
	return false
}

// splitCommand gives the words of each program, without its environment or what is in quotes.
func splitCommand(command string) (programs [][]string) {
	var line []byte
	var quote byte
	for _, c := range []byte(command[:min(len(command), 4096)] + "\n") {
		switch {
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == '"' || c == '\'':
			quote, line = c, append(line, '_')
		case c == '|' || c == ';' || c == '\n' || c == '&' && !strings.HasSuffix(string(line), ">"):
			words := strings.Fields(string(line))
			for len(words) > 0 && strings.Contains(words[0], "=") {
				words = words[1:]
			}
			if len(words) > 0 {
				programs = append(programs, words)
			}
			line = line[:0]
		case c == '>' && len(line) > 0 && !strings.ContainsRune(" >2", rune(line[len(line)-1])):
			line = append(line, " >"...)
		default:
			line = append(line, c)
		}
	}
	if quote != 0 {
		programs = append(programs, []string{"?"}) // what follows an open quote is not known
	}
	return programs
}
