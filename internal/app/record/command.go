package record

// The host in a command line is found by passing over launchers, with their own arguments, until a word is left
// that is neither. In `timeout 600 npx -y @openai/codex@latest exec -C app "fix it"` that word is Codex's package,
// and the host's arguments are those after it. In `python agent.py --model claude` it is no host.

import (
	"path"
	"slices"
	"strings"
	"unicode"
)

// launcherWords are the programs that only start another, and their subcommands.
var launcherWords = []string{
	"npx", "npm", "pnpm", "pnpx", "yarn", "bunx", "bun", "node", "mise", "exec", "dlx", "x",
	"env", "timeout", "time", "nice", "nohup", "stdbuf", "caffeinate", "cmd", "/c",
}

// programExtensions are left out of a program's name.
var programExtensions = []string{".exe", ".cmd", ".bat", ".ps1", ".js", ".mjs"}

// recognise returns the host that a command starts and the arguments that it gets. Any other command
// gives nil, and all its arguments.
func recognise(command []string) (*program, arguments) {
	for i, word := range command {
		for _, p := range programs {
			if p.isStartedBy(word) {
				return p, command[i+1:]
			}
		}

		mayBeValue := i > 0 && isFlag(command[i-1]) && !takesNoValue(command[i-1])
		if !mayBeValue && !isLauncherWord(word) {
			break
		}
	}
	return nil, command[1:]
}

// isStartedBy reports whether a word is the host's executable, its package, or a file within that.
func (p *program) isStartedBy(word string) bool {
	word = strings.ReplaceAll(word, `\`, "/")
	isPackage := word == p.npmPackage || strings.HasPrefix(word, p.npmPackage+"@")
	return isPackage || programName(word) == p.name || strings.Contains(word, "node_modules/"+p.npmPackage+"/")
}

func programName(word string) string {
	name := strings.ToLower(path.Base(strings.ReplaceAll(word, `\`, "/")))
	if extension := path.Ext(name); slices.Contains(programExtensions, extension) {
		return strings.TrimSuffix(name, extension)
	}
	return name
}

// isLauncherWord reports whether a word is a launcher, or a flag, a NAME=value or a number for one.
func isLauncherWord(word string) bool {
	if word == "" {
		return false
	}
	isOwnArgument := isFlag(word) || strings.Contains(word, "=") || unicode.IsDigit(rune(word[0]))
	return isOwnArgument || slices.Contains(launcherWords, word) || slices.Contains(launcherWords, programName(word))
}

func isFlag(word string) bool { return strings.HasPrefix(word, "-") }

func takesNoValue(flag string) bool {
	return strings.Contains(flag, "=") || slices.Contains([]string{"--", "-y", "--yes"}, flag)
}

// arguments are those of a host.
type arguments []string

// options are the arguments before any "--", after which a flag is only a part of the prompt.
func (a arguments) options() arguments {
	if end := slices.Index(a, "--"); end >= 0 {
		return a[:end]
	}
	return a
}

func (a arguments) has(flag string) bool { return flag != "" && slices.Contains(a.options(), flag) }

// values returns the value of each use of these flags.
func (a arguments) values(flags ...string) []string { return a.collect(flags, 1) }

// lists is values for a flag that takes all the arguments up to the next flag.
func (a arguments) lists(flag string) []string { return a.collect([]string{flag}, len(a)) }

func (a arguments) collect(flags []string, perFlag int) []string {
	var values []string
	wanted := 0
	for _, word := range a.options() {
		name, value, isJoined := cutFlag(word)
		isOurs := isFlag(word) && slices.Contains(flags, name)
		switch {
		case isOurs && isJoined:
			values = append(values, value)
			wanted = 0
		case isOurs:
			wanted = perFlag
		case isFlag(word):
			wanted = 0
		case wanted > 0:
			values = append(values, word)
			wanted--
		}
	}
	return values
}

// cutFlag splits a flag from a value in the same word, as in --config=a, -c=a and -ca.
func cutFlag(word string) (name, value string, isJoined bool) {
	const shortLength = len("-c")
	if isFlag(word) && len(word) > shortLength && !strings.HasPrefix(word, "--") {
		return word[:shortLength], strings.TrimPrefix(word[shortLength:], "="), true
	}
	return strings.Cut(word, "=")
}
