package cli

// This file spells commands for the user's shell: a POSIX one or, on Windows, PowerShell.

import (
	"runtime"
	"strings"

	"github.com/mcpotel/mcpotel/internal/base/secret"
)

const isPowerShell = runtime.GOOS == "windows"

// commandLine shows a command without its secrets. It is for reading, since a mask does not run.
func commandLine(command []string) string {
	return strings.Join(shellWords(secret.Command(command)), " ")
}

func shellWords(words []string) []string {
	var quoted []string
	for _, word := range words {
		quoted = append(quoted, shellWord(word))
	}
	return quoted
}

// shellWord quotes a word if the shell would otherwise change it.
func shellWord(word string) string {
	special := " \t\r\n'\"$`&|;<>()*?[]{}!#~"
	escapedQuote := `'\''`
	if isPowerShell {
		special += ","
		escapedQuote = "''"
	} else {
		special += `\`
	}

	if word != "" && !strings.ContainsAny(word, special) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", escapedQuote) + "'"
}

// shellProgram is shellWord for the first word of a command.
func shellProgram(path string) string {
	quoted := shellWord(path)
	if isPowerShell && quoted != path {
		return "& " + quoted
	}
	return quoted
}

// shellVariable stands for a variable within double quotes. Without a fallback, a POSIX shell stops if it is not set.
func shellVariable(name, fallback string) string {
	switch {
	case isPowerShell && fallback != "":
		return "$(if ($env:" + name + ") {$env:" + name + `} else {"` + fallback + `"})`
	case isPowerShell:
		return "${env:" + name + "}"
	case fallback != "":
		return "${" + name + ":-" + fallback + "}"
	}
	return "${" + name + ":?}"
}

// shellFileContent stands for the content of a file within double quotes.
func shellFileContent(path string) string { return "$(cat " + shellWord(path) + ")" }
