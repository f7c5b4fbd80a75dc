package mcploopprocessor

// What is known of the programs that agents run in a shell.

import (
	"path"
	"slices"
	"strings"
)

var (
	programEffects = byEffect(map[effect]string{
		noting: "true : echo printf",
		reading: "cd pwd ls tree cat nl head tail less more grep egrep fgrep rg ag ack find fd wc stat file du df which type " +
			"sed awk cut sort uniq tr rev tac column paste comm join fold jq yq diff cmp basename dirname realpath readlink md5sum sha256sum od xxd " +
			"test [ read ps pgrep lsof date export set source .",
		editing:  "apply_patch patch",
		changing: "rm rmdir mkdir cp mv ln touch chmod chown tar",
		waiting:  "sleep wait",
		checking: "make just rake tsc mypy pyright ruff flake8 tox jest mocha mvn mvnw gradle gradlew ninja phpunit rubocop",
	})
	// wrappers run the rest of their words as a command.
	wrappers = setOf("env time timeout nice nohup sudo command exec stdbuf xargs npx bunx")
	// selectors are the filters whose operands say what is looked for. Those of the others only say how to show it.
	selectors = setOf("grep egrep fgrep rg ag ack jq yq")
	gitReads  = setOf("status diff log show blame grep rev-parse rev-list ls-files ls-tree cat-file merge-base")

	// checkWords end a word in the name of a check, as in go test, pytest, rspec and npm run typecheck.
	checkWords = []string{"test", "tests", "spec", "build", "compile", "lint", "check", "vet", "clippy"}
	// otherVerbs are those of commands, beside the verbs of tools.
	otherVerbs = setOf("logs ps install uninstall")
	// fixWords make a check change files, as in npm run lint:fix.
	fixWords = setOf("fix write fmt format")
)

// program is one simple command of a script, without its wrappers.
type program struct {
	name string
	args []string
	// settings are the variables that are set for it alone.
	settings []string
	// output is the file that it writes to, or "".
	output string
}

// newProgram returns false if the words only set variables.
func newProgram(words []string) (program, bool) {
	var settings []string
	for len(words) > 1 && wrappers[path.Base(words[0])] {
		words = words[1:]
		for len(words) > 1 && isWrapperSetting(words[0]) {
			if strings.Contains(words[0], "=") {
				settings = append(settings, words[0])
			}
			words = words[1:]
		}
	}
	if len(words) == 0 {
		return program{}, false
	}
	if isOption(words[0]) {
		words = []string{"echo"} // what xargs runs when it is given no command
	}
	return program{name: path.Base(words[0]), args: words[1:], settings: settings}, true
}

// isWrapperSetting picks what stands between a wrapper and its command, as in `env A=1` and `timeout -k 5 60s`.
func isWrapperSetting(word string) bool {
	return word == "" || isOption(word) || isDigit(word[0]) || strings.Contains(word, "=") || word == "{}"
}

func isOption(word string) bool { return strings.HasPrefix(word, "-") }

// operands are the arguments that are no bare options. One with a value, as in --run=X, counts.
func (p program) operands() []string {
	return slices.DeleteFunc(slices.Clone(p.args), func(arg string) bool {
		return isOption(arg) && !strings.Contains(arg, "=")
	})
}

func (p program) effect() effect {
	e, isKnown := programEffects[p.name]
	switch {
	case p.name == "sed" && slices.ContainsFunc(p.args, isInPlace):
		return editing
	case p.name == "tee":
		return editing
	case p.name == "find":
		e = p.effectOfFind()
	case p.name == "git":
		e = p.effectOfGit()
	case !isKnown || e == checking:
		return p.effectOfTask(e == checking)
	}

	if p.output != "" && e <= reading {
		return editing
	}
	return e
}

func (p program) isCheck() bool { return p.effect() == checking }

func isInPlace(arg string) bool { return strings.HasPrefix(arg, "-i") || arg == "--in-place" }

func (p program) effectOfFind() effect {
	if slices.Contains(p.args, "-delete") {
		return acting
	}
	if i := slices.Index(p.args, "-exec"); i >= 0 {
		if run, found := newProgram(p.args[i+1:]); found {
			return max(reading, run.effect())
		}
	}
	return reading
}

func (p program) effectOfGit() effect {
	args := p.args
	for len(args) > 1 && isOption(args[0]) {
		if args[0] == "-C" || args[0] == "-c" {
			args = args[1:]
		}
		args = args[1:]
	}
	if len(args) > 0 && gitReads[args[0]] {
		return reading
	}
	return acting
}

// effectOfTask tells a check from any other program by the words that name it, such as `bun run test:unit`.
// A verb ahead of them shows that they name something else, as in `docker logs test-db` and `npm install jest`.
func (p program) effectOfTask(isCheck bool) effect {
	if slices.Contains(p.args, "--help") {
		return reading
	}
	task := p.taskWords()
	for i, name := range task {
		words := wordsOfName(name)
		if isCheck || slices.ContainsFunc(words, namesCheck) {
			return p.effectOfCheck(words, task[i+1:])
		}
		if slices.ContainsFunc(words, isOtherVerb) {
			break
		}
	}
	return acting
}

func namesCheck(word string) bool {
	endsWord := func(ending string) bool { return strings.HasSuffix(word, ending) }
	return slices.ContainsFunc(checkWords, endsWord) || programEffects[word] == checking
}

func isOtherVerb(word string) bool {
	return verbs[word] == reading || verbs[word] == changing || otherVerbs[word]
}

// effectOfCheck looks for a word that makes it fix things: in the check's own name, or as the whole of the next operand.
// A later one may only be part of a test's name.
func (p program) effectOfCheck(name, operands []string) effect {
	isFix := func(word string) bool { return fixWords[word] }
	hasOption := slices.Contains(p.args, "--fix") || slices.Contains(p.args, "--write")
	if hasOption || slices.ContainsFunc(name, isFix) || len(operands) > 0 && isFix(operands[0]) {
		return changing
	}
	return checking
}

const (
	// maxTaskWords is how many of a program's first operands may name its task, as in `docker compose run api npm test`.
	maxTaskWords = 5
	// maxTitleWords is how many of its arguments a message may have.
	maxTitleWords = 2
)

// taskWords leave out the operands that are files or texts, such as those of `open test/a.html` and `say "a test"`.
func (p program) taskWords() []string {
	words := []string{p.name}
	for i, operand := range p.operands() {
		if i == maxTaskWords {
			break
		}
		if isScript := i == 0 && path.Ext(operand) != ""; isScript {
			operand = path.Base(operand)
		}
		if !strings.ContainsAny(operand, "/ \n") {
			words = append(words, operand)
		}
	}
	return words
}

// title names a program in a message, by the plain words that it starts with. Other arguments may be private.
func (p program) title() string {
	title := p.name
	for i, arg := range p.args {
		isPlain := strings.Trim(arg, "abcdefghijklmnopqrstuvwxyz:") == "" || strings.Trim(arg, "./") == "" || arg == "-m"
		if i == maxTitleWords || !isPlain || arg == "" {
			break
		}
		title += " " + arg
	}
	return title
}
