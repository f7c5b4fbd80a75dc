package hosts

// A container's stdin is closed unless it is run with -i, and its server then ends at once, with status 0.
// The flag must come before the image, since what follows that goes to the server:
//
//	docker run --rm -e KEY -i IMAGE      sound
//	docker run --rm IMAGE -i             not
//
// To find the image, any flag that is not known to stand alone is taken to have a value. A mistake in that
// skips too far, and so can only miss a fault.

import (
	"fmt"
	"slices"
	"strings"
)

var (
	containerEngines = []string{"docker", "podman", "nerdctl", "finch"}
	// launchers run the command that follows them.
	launchers = []string{"sudo", "env", "wsl", "cmd", "sh", "bash", "zsh", "flatpak-spawn"}
	// switches are the long flags of an engine that take no value.
	switches = []string{
		"--debug", "--detach", "--init", "--interactive", "--no-healthcheck", "--privileged",
		"--publish-all", "--quiet", "--read-only", "--remote", "--replace", "--rm", "--tty",
	}
)

// shortSwitches are the letters of the short flags that take no value.
const shortSwitches = "dDiPqt"

// checkContainer returns an error if a command runs a container that cannot talk on stdio.
func checkContainer(command []string) error {
	engine, args := findEngine(command)
	_, args = cutFlags(args) // those of the engine itself
	if len(args) > 0 && args[0] == "container" {
		args = args[1:]
	}
	if len(args) == 0 || args[0] != "run" && args[0] != "exec" {
		return nil
	}

	flags, rest := cutFlags(args[1:])
	has := func(names ...string) bool {
		return slices.ContainsFunc(flags, func(flag string) bool { return slices.Contains(names, flag) })
	}
	// A placeholder that is followed by more may stand for flags.
	mayHaveMoreFlags := len(rest) > 1 && strings.HasPrefix(rest[0], "$")
	switch {
	case has("-d", "--detach", "--detach=true"):
		return fmt.Errorf("%s %s has -d, so the host cannot talk to the server; use -i instead", engine, args[0])
	case has("-i", "--interactive", "--interactive=true") || mayHaveMoreFlags:
		return nil
	}
	return fmt.Errorf("%s %s lacks -i, so the server gets no input and ends at once; add -i after %[2]s", engine, args[0])
}

// findEngine returns the container engine that a command runs, and its arguments. It returns none for other commands.
func findEngine(command []string) (engine string, args []string) {
	if len(command) == 0 {
		return "", nil
	}
	isEngine := func(word string) bool { return slices.Contains(containerEngines, programName(word)) }
	if isEngine(command[0]) {
		return programName(command[0]), command[1:]
	}

	// A script of several commands, or with quotes, is beyond this.
	line := strings.Join(command, " ")
	if !slices.Contains(launchers, programName(command[0])) || strings.ContainsAny(line, ";&|\n\"'`(") {
		return "", nil
	}
	words := command
	if !slices.ContainsFunc(words, isEngine) {
		words = strings.Fields(line)
	}
	at := slices.IndexFunc(words, isEngine)
	if at < 0 {
		return "", nil
	}
	return programName(words[at]), words[at+1:]
}

// cutFlags returns the flags that args start with, and what follows them. It gives -it as -i and -t.
func cutFlags(args []string) (flags, rest []string) {
	for len(args) > 0 && strings.HasPrefix(args[0], "-") {
		these, wantsValue := readFlag(args[0])
		flags = append(flags, these...)
		args = args[1:]
		if wantsValue && len(args) > 0 && !strings.HasPrefix(args[0], "-") {
			args = args[1:]
		}
	}
	return flags, args
}

func readFlag(word string) (flags []string, wantsValue bool) {
	if strings.HasPrefix(word, "--") {
		return []string{word}, !strings.Contains(word, "=") && !slices.Contains(switches, word)
	}

	letters := word[1:]
	for at, letter := range letters {
		if !strings.ContainsRune(shortSwitches, letter) {
			return flags, at == len(letters)-1 // else the value is joined to it
		}
		flags = append(flags, "-"+string(letter))
	}
	return flags, false
}
