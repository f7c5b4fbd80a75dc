package hosts

// Some hosts split a "command" into words, or give it to a shell. The shim takes it as one program's name,
// so an entry that relies on that would stop working once it is wrapped. A space alone does not tell:
//
//	npx -y files                  a command line: it does not start as a path
//	/usr/bin/node server.js       a command line: its first word is a file
//	"/opt/My App/db" --quiet      a command line: it has quotes
//	/opt/My App/db                a program, if that file exists or its words can only be parts of one path

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// CheckProgram returns an error if the server's own command starts with something else than a program's name or path.
func (c *Config) CheckProgram(s *Server) error {
	_, own := s.Shim()
	if len(own) == 0 {
		return nil
	}
	program, _ := c.Expand(own[0])
	words := strings.Fields(program)
	isQuoted := strings.HasPrefix(program, `"`) || strings.HasPrefix(program, "'")
	needsShell := strings.HasPrefix(program, "~") || startsWithBareVariable(program) && c.Host.placeholders != barePlaceholders
	isOneWord := len(words) == 0 || words[0] == program

	switch {
	case needsShell:
		return errors.New("its command starts with a ~ or a $ that only a shell expands; write the whole path")
	case isOneWord && !isQuoted, c.isFile(s, program):
		return nil
	case isQuoted:
		return errors.New("its command has quotes in it; take them out, and move any arguments to args")
	case len(words) == 1:
		return errors.New("its command has space around it; take that out")
	case c.isFile(s, words[0]) || !isOnePath(words):
		return errors.New("its command has its arguments in it; move them to args")
	}
	return nil
}

func startsWithBareVariable(program string) bool {
	return strings.HasPrefix(program, "$") && !strings.HasPrefix(program, "${")
}

// isFile reports whether a file of this name is where the host would look for the server's program.
func (c *Config) isFile(s *Server, name string) bool {
	folders := []string{c.WorkingDir(s)}
	switch {
	case filepath.IsAbs(name):
		folders = []string{""}
	case !hasSlash(name):
		ownPATH, _ := c.Expand(s.Env["PATH"])
		folders = slices.Concat(folders, filepath.SplitList(ownPATH), filepath.SplitList(os.Getenv("PATH")))
	}

	return slices.ContainsFunc(folders, func(folder string) bool {
		path := filepath.Join(folder, name)
		info, err := os.Stat(path)
		_, lookErr := exec.LookPath(path) // Windows adds an extension
		return lookErr == nil || err == nil && !info.IsDir()
	})
}

// isOnePath reports whether words look like one path with spaces in its folders, which may be another machine's.
func isOnePath(words []string) bool {
	startsAnew := func(word string) bool {
		hasDrive := strings.Contains(word, ":")
		return hasDrive || strings.ContainsAny(word[:1], `-/\.~@$"'`)
	}
	return hasSlash(words[0]) && hasSlash(words[len(words)-1]) && !slices.ContainsFunc(words[1:], startsAnew)
}

func hasSlash(path string) bool { return strings.ContainsAny(path, `/\`) }

// programName is the name of a program without its folder and extension. The config may be from another system.
func programName(path string) string {
	name := strings.ToLower(path[strings.LastIndexAny(path, `/\`)+1:])
	return strings.TrimSuffix(strings.TrimSuffix(name, ".exe"), ".cmd")
}

// downloaders are the programs that fetch a server at its first start.
var downloaders = append([]string{"npx", "npm", "pnpm", "pnpx", "yarn", "bunx", "deno", "uvx", "uv", "pipx"}, containerEngines...)

// Downloader is the program in the server's command that may first have to fetch it, or "".
func (s *Server) Downloader() string {
	_, own := s.Shim()
	for _, word := range own {
		if slices.Contains(downloaders, programName(word)) {
			return programName(word)
		}
	}
	return ""
}
