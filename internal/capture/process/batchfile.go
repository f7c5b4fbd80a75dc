package process

// Windows runs a batch file through cmd.exe, which reads a command line by rules of its own: & | < > ^
// are operators outside quotes, and %NAME% is expanded even inside them. The script then hands its
// arguments to a program, which reads them by the C runtime's rules. An argument has to survive both.
// So `say "hi" & 5%` is written as `"say ""hi"" & 5%%cd:~,%"`.

import (
	"errors"
	"strings"
)

// literalPercent is a percent sign followed by an empty slice of %cd%, which keeps cmd.exe from seeing a variable.
const literalPercent = `%%cd:~,%`

// BatchCommandLine is the cmd.exe command line that runs script with args intact.
func BatchCommandLine(script string, args []string) (string, error) {
	words := append([]string{script}, args...)
	for i, word := range words {
		if strings.ContainsAny(word, "\r\n\x00") {
			return "", errors.New("a batch file cannot take an argument with a line break")
		}
		words[i] = quoteForBatch(word)
	}
	// Extensions on, for literalPercent; no !NAME! expansion; no AutoRun commands; strip only the outer quotes.
	return `cmd.exe /e:on /v:off /d /s /c "` + strings.Join(words, " ") + `"`, nil
}

// quoteForBatch doubles a quote instead of escaping it. The text thus never leaves its quotes,
// and operators stay plain when the script passes %* on.
func quoteForBatch(arg string) string {
	if arg != "" && !strings.ContainsFunc(arg, needsQuotes) {
		return arg
	}

	var b strings.Builder
	b.WriteByte('"')
	backslashes := 0 // just written; they must be doubled if a quote follows
	for _, r := range arg {
		switch r {
		case '"':
			b.WriteString(strings.Repeat(`\`, backslashes) + `""`)
		case '%':
			b.WriteString(literalPercent)
		default:
			b.WriteRune(r)
		}

		if r == '\\' {
			backslashes++
		} else {
			backslashes = 0
		}
	}
	b.WriteString(strings.Repeat(`\`, backslashes) + `"`)
	return b.String()
}

func needsQuotes(r rune) bool {
	isLetter := 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z'
	isDigit := '0' <= r && r <= '9'
	return !isLetter && !isDigit && !strings.ContainsRune(`-_.:/\@+`, r)
}
