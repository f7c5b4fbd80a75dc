package secret

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

var (
	assignment   = lazy(`(?:^|[\s;&|("'])([A-Z_][A-Z0-9_]*)(=)`)
	userInScript = lazy(`(\s(?:-u|--user)[\s=]+)\S+:\S+`)
	longRun      = lazy(`[A-Za-z0-9_-]{24,}`)
)

// Command returns a command line without credentials or environment values.
func Command(argv []string) []string {
	safe := make([]string, len(argv))
	for i, arg := range argv {
		before := ""
		if i > 0 {
			before = argv[i-1]
		}
		safe[i] = argument(before, arg)
		// Some programs take a header or variable as two arguments, the name and then the value.
		if i > 1 && (isHeaderFlag(argv[i-2]) || isEnvFlag(argv[i-2]) && IsName(before) && !runsContainer(argv)) && !strings.ContainsAny(before, ":=") && !strings.HasPrefix(arg, "-") {
			safe[i] = Mask
		}
	}
	return safe
}

func argument(before, arg string) string {
	name, rest, assigns := strings.Cut(arg, "=")
	isFlag := strings.HasPrefix(before, "-") && !strings.Contains(before, "=")
	switch {
	case isFlag && IsName(before) && !strings.HasPrefix(arg, "--"):
		return Mask
	case (before == "-u" || before == "--user") && strings.Contains(arg, ":"):
		return Mask
	case isHeaderFlag(before):
		return header(arg)
	case strings.HasPrefix(arg, "{") && gjson.Valid(arg):
		return ScrubJSON(arg, func(path []string) bool {
			return len(path) > 1 && (path[len(path)-2] == "env" || path[len(path)-2] == "headers")
		})
	case !assigns || strings.ContainsAny(name, " \t:/\"'{"):
	case isHeaderFlag(name):
		return name + "=" + header(rest)
	case isEnvFlag(name) || name == "--user":
		return name + "=" + argument(name, rest)
	case IsName(name), isEnvFlag(before) || before == "env", isVariable(strings.TrimPrefix(name, "-e")):
		return name + "=" + Mask
	}
	arg = Scrub(arg)
	if strings.Contains(arg, "=") {
		arg = maskNamed(arg, assignment(), func(string) bool { return true })
	}
	if strings.Contains(arg, " -") { // a shell's script
		arg = maskNamed(arg, flagValue(), isHeaderFlag)
		arg = userInScript().ReplaceAllString(arg, "${1}"+Mask)
	}
	if len(arg) >= 24 {
		arg = longRun().ReplaceAllStringFunc(arg, maskRandom)
	}
	return arg
}

func isEnvFlag(flag string) bool { return flag == "-e" || flag == "--env" }

func isVariable(name string) bool {
	return name == strings.ToUpper(name) && !strings.HasPrefix(name, "-")
}

// runsContainer knows that "-e NAME" is then complete, and that the image follows.
func runsContainer(argv []string) bool {
	return slices.ContainsFunc(argv, func(arg string) bool {
		arg = strings.TrimSuffix(arg, ".exe")
		return strings.HasSuffix(arg, "docker") || strings.HasSuffix(arg, "podman") || strings.HasSuffix(arg, "nerdctl")
	})
}

func isHeaderFlag(flag string) bool { return flag == "-H" || flag == "--header" || flag == "--headers" }

// header masks the value of any header: custom ones are nearly always credentials.
func header(arg string) string {
	if at := strings.IndexAny(arg, ":="); at >= 0 && !strings.HasPrefix(arg, "{") {
		return arg[:at+1] + Mask
	}
	return Mask
}
