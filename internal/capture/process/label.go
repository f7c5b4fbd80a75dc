package process

import (
	"cmp"
	"net"
	"net/url"
	"slices"
	"strings"

	"github.com/mcpotel/mcpotel/internal/base/secret"
)

// launcher is a program that runs the server named among its arguments.
type launcher struct {
	// verbs are subcommands to pass over. valued are the flags whose value is a separate argument.
	verbs, valued string
	// inline are the flags that give a program's text, which has no name.
	inline string
	// switches, if set, are the only long flags without a value.
	switches string
}

var (
	npm       = launcher{verbs: "exec x dlx run start", valued: "-p --package --registry --prefix -w --workspace --dir -C --cwd --cache --filter --loglevel --userconfig", inline: "-e --eval"}
	node      = launcher{verbs: "run watch", valued: "-r --require --import --loader --env-file -c --config --tsconfig", inline: "-e --eval -p --print"}
	python    = launcher{valued: "-W -X", inline: "-c"}
	uv        = launcher{verbs: "tool run", valued: "--from --with --with-editable --with-requirements --python -p --directory --project --index --index-url --extra-index-url --extra --group --package --env-file --spec -n --name --prerelease --default-index --constraint --cache-dir"}
	container = launcher{verbs: "run exec container compose", valued: "-e -v -p -w -u -l -m -f -h", switches: "--rm --interactive --tty --init --privileged --read-only --detach --quiet --no-deps --no-TTY"}
	shell     = launcher{valued: "-o -ExecutionPolicy"}

	serverLaunchers = map[string]launcher{
		"npx": npm, "npm": npm, "pnpm": npm, "pnpx": npm, "yarn": npm, "bunx": npm, "bun": npm,
		"node": node, "nodejs": node, "tsx": node, "ts-node": node, "deno": node,
		"python": python, "pythonw": python, "pypy": python, "py": python,
		"uv": uv, "uvx": uv, "pipx": uv, "poetry": uv, "pdm": uv, "pipenv": uv, "conda": uv, "fastmcp": uv, "mcp": uv,
		"docker": container, "podman": container, "nerdctl": container,
		"sh": shell, "bash": shell, "zsh": shell, "dash": shell, "cmd": shell, "powershell": shell, "pwsh": shell,
		"go":     {verbs: "run tool", valued: "-C -tags -ldflags"},
		"cargo":  {verbs: "run", valued: "--features --manifest-path --profile"},
		"java":   {valued: "-cp -classpath --class-path"},
		"dotnet": {verbs: "run exec", valued: "-c --configuration -f --framework --project"},
		"ruby":   {valued: "-I -r", inline: "-e"},
		"perl":   {inline: "-e"},
		"php":    {valued: "-d", inline: "-r"},
		"bundle": {verbs: "exec"},
		"env":    {valued: "-u -C"},
		"sudo":   {valued: "-u"},
		"wsl":    {valued: "-d"},
		"exec":   {}, "nohup": {},
	}

	// A file or folder with one of these names is named for the project around it.
	generic    = strings.Fields("index main __main__ server app cli run start stdio mcp dist build src lib bin out cmd target release debug esm cjs dev serve Cargo .bin .venv venv . ..")
	extensions = strings.Fields("js mjs cjs ts mts py pyz rb php pl go jar dll csproj toml exe cmd bat ps1 sh")
)

// Label names the server that command starts in the folder cwd. It looks past launchers such as npx.
func Label(command []string, cwd string) string {
	program := stem(last(segments(command[0])))
	// python3.12 is python.
	l, isLauncher := serverLaunchers[strings.TrimRight(strings.ToLower(program), "0123456789.")]
	if !isLauncher {
		return cmp.Or(name(command[0], cwd), "server")
	}
	for args := command[1:]; len(args) > 0; args = args[1:] {
		switch arg := args[0]; {
		case in(l.inline, arg):
			return program
		case l == shell && len(args) > 1 && runsScript(arg):
			return ofScript(args[1:], program, cwd)
		case l.takesValue(arg) && len(args) > 1:
			if args = args[1:]; in("--directory --project --manifest-path --prefix --dir --cwd -C", arg) {
				cwd = stem(args[0])
			}
		case arg == "" || arg[0] == '-' || in(l.verbs, arg) || strings.Contains(arg, "=") && !strings.Contains(arg, "=="):
		case program == "cmd" && arg[0] == '/' && len(arg) <= len("/e:off"):
		case strings.HasPrefix(arg, "@smithery/cli") && len(args) > 2 && args[1] == "run":
			args = args[1:]
		default:
			return Label(args, cwd)
		}
	}
	if l == npm || program == "cargo" || program == "dotnet" {
		return cmp.Or(name(".", cwd), program)
	}
	return program
}

func (l launcher) takesValue(flag string) bool {
	return in(l.valued, flag) || l.switches != "" && strings.HasPrefix(flag, "--") && len(flag) > 2 && !strings.Contains(flag, "=") && !in(l.switches, flag)
}

func runsScript(flag string) bool {
	return in("-c -lc -ic -ec -lic /c /C -Command", flag)
}

// ofScript names the server in a shell's one-liner, if that plainly ends by running one.
func ofScript(args []string, shell, cwd string) string {
	if len(args) > 1 && (shell == "cmd" || shell == "powershell" || shell == "pwsh") {
		return Label(args, cwd)
	}
	var words []string
	for step := range strings.SplitSeq(args[0], "&&") {
		if words = strings.Fields(strings.NewReplacer(`"`, "", "'", "").Replace(step)); len(words) == 2 && words[0] == "cd" {
			cwd = words[1]
		}
	}
	if len(words) == 0 || strings.ContainsAny(strings.ReplaceAll(strings.Join(words, " "), ">&", ">"), ";|&`(") || strings.HasPrefix(words[0], "$") {
		return shell
	}
	return Label(append([]string{"env"}, words...), cwd)
}

// name reduces a path, package or image to the part that tells it from others.
func name(target, cwd string) string {
	parts := segments(strings.TrimPrefix(strings.TrimPrefix(target, "npm:"), "jsr:"))
	if len(parts) == 0 {
		return ""
	}
	end := last(parts)
	if at := strings.IndexAny(end[1:], "@:=[>"); at >= 0 { // a version, tag or extra
		end = end[:at+1]
	}
	if strings.Contains(end, secret.Mask) {
		return ""
	}
	parts[len(parts)-1] = strings.TrimSuffix(strings.TrimSuffix(stem(end), ".server"), ".__main__")
	if len(parts) == 2 && strings.HasPrefix(parts[0], "@") && in("mcp server mcp-server", parts[1]) {
		return parts[0][1:] + "-" + parts[1]
	}
	for _, part := range slices.Backward(append(segments(cwd), parts...)) {
		if majorVersion := len(part) == 2 && part[0] == 'v' && part[1] <= '9'; !majorVersion && !slices.Contains(generic, part) {
			return part
		}
	}
	return last(parts)
}

func stem(file string) string {
	if dot := strings.LastIndex(file, "."); dot > 0 && slices.Contains(extensions, strings.ToLower(file[dot+1:])) {
		return file[:dot]
	}
	return file
}

func segments(path string) []string {
	return strings.FieldsFunc(path, func(r rune) bool { return r == '/' || r == '\\' })
}

func last(parts []string) string {
	if len(parts) == 0 {
		return ""
	}
	return parts[len(parts)-1]
}

func in(list, word string) bool { return slices.Contains(strings.Fields(list), word) }

// LabelOfURL names a server for its host. On this machine that says nothing, so the port goes with it.
func LabelOfURL(u *url.URL) string {
	if host := u.Hostname(); host != "localhost" && net.ParseIP(host) == nil {
		return strings.ToLower(host)
	}
	return u.Host
}
