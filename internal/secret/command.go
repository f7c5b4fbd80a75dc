package secret

import "strings"

var (
	assignment = lazy(`(?:^|[\s;&|("'])([A-Z_][A-Z0-9_]*)(=)`)
	longRun    = lazy(`[A-Za-z0-9_-]{24,}`)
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
	case !assigns || strings.ContainsAny(name, " \t:/\"'{"):
	case isHeaderFlag(name):
		return name + "=" + header(rest)
	case name == "--env" || name == "-e":
		return name + "=" + argument(name, rest)
	case IsName(name), before == "-e" || before == "--env" || before == "env", name == strings.ToUpper(name) && !strings.HasPrefix(name, "-"):
		return name + "=" + Mask
	}
	arg = Scrub(arg)
	if strings.Contains(arg, "=") {
		arg = maskNamed(arg, assignment(), func(string) bool { return true })
	}
	if len(arg) >= 24 {
		arg = longRun().ReplaceAllStringFunc(arg, maskRandom)
	}
	return arg
}

func isHeaderFlag(flag string) bool { return flag == "-H" || flag == "--header" || flag == "--headers" }

// header masks the value of any header: custom ones are nearly always credentials.
func header(arg string) string {
	if at := strings.IndexAny(arg, ":="); at >= 0 && !strings.HasPrefix(arg, "{") {
		return arg[:at+1] + Mask
	}
	return Mask
}

// maskRandom masks a key that has no name or known prefix, by how often it changes between letters and digits.
func maskRandom(word string) string {
	changes := 0
	for i := 1; i < len(word); i++ {
		if a, b := word[i-1], word[i]; (a <= '9') != (b <= '9') && a != '-' && b != '-' {
			changes++
		}
	}
	if changes >= 6 {
		return Mask
	}
	return word
}
