package process

import (
	"errors"
	"strings"
)

// BatchCommandLine is the cmd.exe command line that runs script with args intact.
func BatchCommandLine(script string, args []string) (string, error) {
	words := make([]string, 0, 1+len(args))
	for _, arg := range append([]string{script}, args...) {
		if strings.ContainsAny(arg, "\r\n\x00") {
			return "", errors.New("a batch file cannot take an argument with a line break")
		}
		words = append(words, quote(arg))
	}
	return `cmd.exe /e:on /v:off /d /s /c "` + strings.Join(words, " ") + `"`, nil
}

// quote never leaves its quotes, so & | < > ^ stay plain when the script passes %* on.
func quote(arg string) string {
	if arg != "" && !strings.ContainsFunc(arg, needsQuotes) {
		return arg
	}
	var b strings.Builder
	b.WriteByte('"')
	backslashes := 0
	for _, r := range arg + `"` {
		switch r {
		case '"':
			b.WriteString(strings.Repeat(`\`, backslashes) + `""`)
		case '%':
			// An empty slice of %cd% after it keeps cmd.exe from seeing a variable.
			b.WriteString(`%%cd:~,%`)
		default:
			b.WriteRune(r)
		}
		if backslashes++; r != '\\' {
			backslashes = 0
		}
	}
	return strings.TrimSuffix(b.String(), `"`)
}

func needsQuotes(r rune) bool {
	return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && !strings.ContainsRune(`-_.:/\@+`, r)
}
