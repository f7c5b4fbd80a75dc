package process

import (
	"slices"
	"strings"
)

// launcher is a program that runs the server named among its arguments, such as npx or docker.
type launcher struct {
	// subcommands are passed over, like flags.
	subcommands words
	// valueFlags are the flags whose value is a separate argument.
	valueFlags words
	// switches, if set, are the only long flags without a value.
	switches words
	// codeFlags give the text of a program, which has no name.
	codeFlags words
}

// words is a set of words, with spaces between them.
type words string

func (w words) has(word string) bool { return slices.Contains(strings.Fields(string(w)), word) }

// Launchers that go by several names.
var (
	npm = launcher{
		subcommands: "exec x dlx run start",
		valueFlags: "-p --package --registry --prefix -w --workspace --dir -C --cwd --cache --filter " +
			"--loglevel --userconfig",
		codeFlags: "-e --eval",
	}
	node = launcher{
		subcommands: "run watch",
		valueFlags:  "-r --require --import --loader --env-file -c --config --tsconfig",
		codeFlags:   "-e --eval -p --print",
	}
	python = launcher{valueFlags: "-W -X", codeFlags: "-c"}
	uv     = launcher{
		subcommands: "tool run",
		valueFlags: "--from --with --with-editable --with-requirements --python -p --directory --project " +
			"--index --index-url --extra-index-url --extra --group --package --env-file --spec -n --name " +
			"--prerelease --default-index --constraint --cache-dir",
	}
	container = launcher{
		subcommands: "run exec container compose",
		valueFlags:  "-e -v -p -w -u -l -m -f -h",
		switches:    "--rm --interactive --tty --init --privileged --read-only --detach --quiet --no-deps --no-TTY",
	}
	shell = launcher{valueFlags: "-o -ExecutionPolicy"}
)

// launchers are keyed by the program's name, in lower case and without a version.
var launchers = map[string]launcher{
	"npx": npm, "npm": npm, "pnpm": npm, "pnpx": npm, "yarn": npm, "bunx": npm, "bun": npm,
	"node": node, "nodejs": node, "tsx": node, "ts-node": node, "deno": node,
	"python": python, "pythonw": python, "pypy": python, "py": python,
	"uv": uv, "uvx": uv, "pipx": uv, "poetry": uv, "pdm": uv, "pipenv": uv, "conda": uv, "fastmcp": uv, "mcp": uv,
	"docker": container, "podman": container, "nerdctl": container,
	"sh": shell, "bash": shell, "zsh": shell, "dash": shell, "cmd": shell, "powershell": shell, "pwsh": shell,

	"go":     {subcommands: "run tool", valueFlags: "-C -tags -ldflags"},
	"cargo":  {subcommands: "run", valueFlags: "--features --manifest-path --profile"},
	"java":   {valueFlags: "-cp -classpath --class-path"},
	"dotnet": {subcommands: "run exec", valueFlags: "-c --configuration -f --framework --project"},
	"ruby":   {valueFlags: "-I -r", codeFlags: "-e"},
	"perl":   {codeFlags: "-e"},
	"php":    {valueFlags: "-d", codeFlags: "-r"},
	"bundle": {subcommands: "exec"},
	"env":    {valueFlags: "-u -C"},
	"sudo":   {valueFlags: "-u"},
	"wsl":    {valueFlags: "-d"},
	"exec":   {},
	"nohup":  {},
}

const (
	// projectFlags have the project's folder or file as their value.
	projectFlags words = "--directory --project --manifest-path --prefix --dir --cwd -C"
	// scriptFlags have a shell run the script that follows.
	scriptFlags words = "-c -lc -ic -ec -lic /c /C -Command"
	// windowsShells take a command as separate arguments, too.
	windowsShells words = "cmd powershell pwsh"
)

// findLauncher looks a program up. Python3.12 is python.
func findLauncher(program string) (launcher, bool) {
	l, ok := launchers[strings.TrimRight(strings.ToLower(program), "0123456789.")]
	return l, ok
}

// takesValue reports whether the argument after flag is its value.
func (l launcher) takesValue(flag string) bool {
	if l.valueFlags.has(flag) {
		return true
	}
	isLongFlag := strings.HasPrefix(flag, "--") && flag != "--"
	return l.switches != "" && isLongFlag && !strings.Contains(flag, "=") && !l.switches.has(flag)
}

// isOwnArgument reports whether arg is meant for the launcher: a flag, a subcommand, or NAME=value.
func (l launcher) isOwnArgument(arg string) bool {
	isAssignment := strings.Contains(arg, "=") && !strings.Contains(arg, "==") // pkg==1.0 is a package
	return arg == "" || arg[0] == '-' || l.subcommands.has(arg) || isAssignment
}
