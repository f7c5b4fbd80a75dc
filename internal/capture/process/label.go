package process

// A server's label comes from its command line in two steps. First, launchers are skipped with their
// own arguments, until a word is left that is the server. Then that word is reduced to the part that
// tells it from other servers: versions and extensions go, and a generic name gives way to the folder
// around it. In `uv --directory /src/weather run python main.py`, the first step ends at main.py,
// in /src/weather, and the second at weather.

import (
	"cmp"
	"net"
	"net/url"
	"slices"
	"strings"

	"github.com/mcpotel/mcpotel/internal/base/secret"
)

const (
	// genericNames are those of files and folders that many projects have.
	genericNames words = "index main __main__ server app cli run start stdio mcp dist build src lib bin out cmd " +
		"target release debug esm cjs dev serve Cargo .bin .venv venv . .."
	// genericPackages need their npm scope to mean anything.
	genericPackages words = "mcp server mcp-server"
	extensions      words = "js mjs cjs ts mts py pyz rb php pl go jar dll csproj toml exe cmd bat ps1 sh"
)

// LabelOfURL names a server for its host. An IP address or localhost says little, so the port goes with it.
func LabelOfURL(u *url.URL) string {
	host := u.Hostname()
	if host == "localhost" || net.ParseIP(host) != nil {
		return u.Host
	}
	return strings.ToLower(host)
}

// Label names the server that command starts in the folder cwd. It looks past launchers such as npx.
func Label(command []string, cwd string) string {
	program := trimExtension(baseName(command[0]))
	l, isLauncher := findLauncher(program)
	if !isLauncher {
		return cmp.Or(distinctName(command[0], cwd), "server")
	}

	for args := command[1:]; len(args) > 0; args = args[1:] {
		arg := args[0]
		hasNext := len(args) > 1
		switch {
		case l.codeFlags.has(arg):
			return program
		case l == shell && scriptFlags.has(arg) && hasNext:
			return labelOfScript(program, args[1:], cwd)
		case l.takesValue(arg) && hasNext:
			args = args[1:]
			if projectFlags.has(arg) {
				cwd = trimExtension(args[0])
			}
		case l.isOwnArgument(arg), program == "cmd" && isCmdSwitch(arg):
			// Not the server yet.
		case isSmitheryRun(args):
			args = args[1:]
		default:
			return Label(args, cwd)
		}
	}

	// Given no server, these run the project in their folder, as `npm start` does.
	if l == npm || program == "cargo" || program == "dotnet" {
		return cmp.Or(distinctName(".", cwd), program)
	}
	return program
}

// isCmdSwitch reports whether arg is a switch of cmd.exe rather than a path.
func isCmdSwitch(arg string) bool {
	return strings.HasPrefix(arg, "/") && len(arg) <= len("/e:off")
}

// isSmitheryRun recognises `@smithery/cli run SERVER`, a package that is itself a launcher.
func isSmitheryRun(args []string) bool {
	return len(args) > 2 && strings.HasPrefix(args[0], "@smithery/cli") && args[1] == "run"
}

// labelOfScript names the server in a shell's one-liner, such as `cd /src/weather && node index.js`.
// A script that does not plainly end by running one command is named for the shell.
func labelOfScript(shellName string, args []string, cwd string) string {
	if len(args) > 1 && windowsShells.has(shellName) {
		return Label(args, cwd)
	}

	unquote := strings.NewReplacer(`"`, "", "'", "")
	var command []string
	for step := range strings.SplitSeq(args[0], "&&") {
		command = strings.Fields(unquote.Replace(step))
		if len(command) == 2 && command[0] == "cd" {
			cwd = command[1]
		}
	}
	if !isSimpleCommand(command) {
		return shellName
	}
	// As env does, a shell takes NAME=value in front of a command.
	return Label(append([]string{"env"}, command...), cwd)
}

// isSimpleCommand reports whether these words run one program, whose name is not in a variable.
func isSimpleCommand(command []string) bool {
	if len(command) == 0 || strings.HasPrefix(command[0], "$") {
		return false
	}
	line := strings.ReplaceAll(strings.Join(command, " "), ">&", ">") // 2>&1 starts no job
	return !strings.ContainsAny(line, ";|&`(")
}

// distinctName reduces a path, package or image to the part that tells it from others. It may be "".
func distinctName(target, cwd string) string {
	target = strings.TrimPrefix(target, "npm:")
	target = strings.TrimPrefix(target, "jsr:")
	parts := splitPath(target)
	if len(parts) == 0 {
		return ""
	}

	base := trimVersion(parts[len(parts)-1])
	if strings.Contains(base, secret.Mask) {
		return ""
	}
	base = trimExtension(base)
	base = strings.TrimSuffix(base, ".server") // of a Python module
	base = strings.TrimSuffix(base, ".__main__")
	parts[len(parts)-1] = base

	scope, isScoped := strings.CutPrefix(parts[0], "@")
	if isScoped && len(parts) == 2 && genericPackages.has(base) {
		return scope + "-" + base
	}
	for _, part := range slices.Backward(append(splitPath(cwd), parts...)) {
		if !isMajorVersion(part) && !genericNames.has(part) {
			return part
		}
	}
	return base
}

// trimVersion removes a version, a tag or an extra, as in pkg@1, image:1, pkg==1, pkg>1 and pkg[cli].
func trimVersion(name string) string {
	// The first character may be the @ of a scope.
	if at := strings.IndexAny(name[1:], "@:=[>"); at >= 0 {
		return name[:at+1]
	}
	return name
}

// isMajorVersion recognises the v2 at the end of a Go module's path.
func isMajorVersion(part string) bool {
	return len(part) == 2 && part[0] == 'v' && part[1] <= '9'
}

func trimExtension(file string) string {
	dot := strings.LastIndex(file, ".")
	if dot > 0 && extensions.has(strings.ToLower(file[dot+1:])) {
		return file[:dot]
	}
	return file
}

// splitPath splits a path of any operating system.
func splitPath(path string) []string {
	return strings.FieldsFunc(path, func(r rune) bool { return r == '/' || r == '\\' })
}

func baseName(path string) string {
	parts := splitPath(path)
	if len(parts) == 0 {
		return ""
	}
	return parts[len(parts)-1]
}
