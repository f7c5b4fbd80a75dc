package secret

// Text is scrubbed in passes, each with a pattern for one way in which credentials are written: in URLs, as tokens
// of a known shape, after a name and a colon or equals sign, and after a word and a space. A pass masks only the
// value, so that the text still says what was there: `run --token abc with DB_PASSWORD="x y"` becomes
// `run --token [redacted] with DB_PASSWORD="[redacted]"`.

import (
	"regexp"
	"slices"
	"strings"
)

var (
	urlInText = lazy(`\b[a-zA-Z][\w+.-]*://[^\s"<>\\]*[^\s"'<>\\]`)
	// databaseLogin matches the connection strings that have no "//": me:pw@tcp( of MySQL's Go driver,
	// and jdbc:oracle:thin:me/pw@. Group 2 is what stays before the login, and groups 1 and 3 what stays after it.
	databaseLogin = lazy(`[\w.-]+:\S+(@(?:tcp|unix)\()|(\bjdbc:\w+:\w+:)[^\s@]+(@)`)
	// listedPassword matches in a list such as Server=a;Password=b c; where a value runs to the semicolon.
	listedPassword = lazy(`(?i)\b((?:password|pwd)=)[^;"'\r\n]+;`)
	// headerLine matches a header whose value runs to the end of the line. Group 1 is its name and scheme.
	headerLine = lazy(`(?i)\b((?:authorization|cookie)\s*:\s*(?:(?:Bearer|Basic|DPoP|Token)\s+)?)[^"'\r\n]+`)
	// schemeAndToken matches the value of an Authorization header on its own.
	schemeAndToken = lazy(`(?i)\b(Bearer|Basic|DPoP)\s+([\w.~+/=-]{8,})`)

	// These two match what comes before a value, for maskNamed: NAME= or "NAME": in one, and --NAME in the other.
	nameBeforeValue = lazy(`([\w.-]+)(\\?["']?\s*[:=]\s*)`)
	flagBeforeValue = lazy(`(?:^|\s)(--?[\w-]+)(\s+)`)

	// leadingValue matches the value that a text starts with. Its closing quote may have been cut off.
	leadingValue = lazy(`^(` +
		`\\"(?:[^"\\]|\\[^"])*(?:\\")?|` + // \"a b\", as in JSON inside a string
		`"(?:[^"\\]|\\.)*"?|` + // "a b"
		`'[^']*'?|` + // 'a b'
		`[^\s"';&}]+)`) // a
)

// Scrub masks the credentials that it recognises in s.
func Scrub(s string) string {
	return withEscapeBreaks(s, func(s string) string { return scrub(s, IsName, maskWholeURL) })
}

// Prose masks only tokens of a known shape, and the credentials in URLs. It is for text that speaks of secrets,
// such as a tool's description, where "password: the user's password" must stay.
func Prose(s string) string {
	if strings.Contains(s, "://") {
		s = urlInText().ReplaceAllStringFunc(s, func(url string) string { return maskURL(url, IsName) })
	}
	return Tokens(s)
}

// MaskNamed masks the value of each NAME=value or "NAME": value whose name hides picks.
func MaskNamed(s string, hides func(name string) bool) string {
	return withEscapeBreaks(s, func(s string) string { return maskNamed(s, nameBeforeValue(), hides) })
}

// withEscapeBreaks applies mask to s with a word break after each \n, \r and \t that is spelled as an escape.
// In `a\nghp_…`, a pattern would otherwise take the n for the first letter of the token.
func withEscapeBreaks(s string, mask func(string) string) string {
	if !strings.Contains(s, `\`) {
		return mask(s)
	}
	const wordBreak = "\x1f"
	addBreaks := strings.NewReplacer(`\n`, `\n`+wordBreak, `\r`, `\r`+wordBreak, `\t`, `\t`+wordBreak)
	removeBreaks := strings.NewReplacer(`\n`+wordBreak, `\n`, `\r`+wordBreak, `\r`, `\t`+wordBreak, `\t`)
	return removeBreaks.Replace(mask(addBreaks.Replace(s)))
}

// scrub runs every pass that could match. hides picks the names of credentials, and scrubURL treats each URL.
func scrub(s string, hides func(name string) bool, scrubURL func(string) string) string {
	if strings.Contains(s, "://") {
		s = urlInText().ReplaceAllStringFunc(s, scrubURL)
	}

	if len(s) >= minTokenLength {
		s = knownToken().ReplaceAllString(s, Mask)
	}

	if strings.ContainsAny(s, ":=") {
		if strings.Contains(s, "@") {
			s = databaseLogin().ReplaceAllString(s, "${2}"+Mask+"${1}${3}")
		}
		if strings.Contains(s, ";") {
			s = listedPassword().ReplaceAllString(s, "${1}"+Mask+";")
		}
		if hasAnyWord(s, "authorization", "cookie") {
			s = headerLine().ReplaceAllString(s, "${1}"+Mask)
		}
		s = maskNamed(s, nameBeforeValue(), hides)
	}

	if strings.ContainsAny(s, " \t") {
		if hasAnyWord(s, "bearer", "basic", "dpop") {
			s = schemeAndToken().ReplaceAllStringFunc(s, maskAfterScheme)
		}
		s = maskNamed(s, flagBeforeValue(), hides)
	}
	return s
}

// hasAnyWord ignores case, and is far quicker than a pattern that does. The words are in lower case.
func hasAnyWord(s string, words ...string) bool {
	lower := strings.ToLower(s)
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(lower, word) })
}

// maskAfterScheme masks the token in a match of schemeAndToken, but spares prose such as "Basic authentication".
func maskAfterScheme(match string) string {
	words := strings.Fields(match)
	if isPlainWord(words[1]) {
		return match
	}
	return words[0] + " " + Mask
}

// isPlainWord reports whether a word has only small letters, but for its first character and full stops at its end.
func isPlainWord(word string) bool {
	inner := strings.TrimRight(word[1:], ".")
	return !strings.ContainsFunc(inner, func(r rune) bool { return r < 'a' || r > 'z' })
}

// maskNamed masks the value that follows each match of beforeValue, if hides picks the name in its first group.
// Quotes around the value stay.
func maskNamed(s string, beforeValue *regexp.Regexp, hides func(name string) bool) string {
	var b strings.Builder
	done := 0 // s[:done] has been written
	for _, match := range beforeValue.FindAllStringSubmatchIndex(s, -1) {
		isInMaskedValue := match[0] < done
		name := s[match[2]:match[3]]
		if isInMaskedValue || !hides(name) {
			continue
		}

		start, value := valueAt(s, match[1])
		if value == "" || strings.HasPrefix(value, "--") { // the next flag is no value
			continue
		}
		quote := strings.TrimSuffix(value, strings.TrimLeft(value, `\"'`))
		b.WriteString(s[done:start] + quote + Mask + quote)
		done = start + len(value)
	}
	return b.String() + s[done:]
}

// valueAt finds the value at s[i:], without a scheme such as "Bearer " before it or a comma after it.
func valueAt(s string, i int) (start int, value string) {
	value = leadingValue().FindString(s[i:])
	if isScheme(value) && strings.HasPrefix(s[i+len(value):], " ") {
		i += len(value) + len(" ")
		value = leadingValue().FindString(s[i:])
	}
	return i, strings.TrimSuffix(value, ",")
}

// isScheme reports whether word is a scheme of the Authorization header.
func isScheme(word string) bool {
	switch strings.ToLower(word) {
	case "bearer", "basic", "dpop", "token":
		return true
	}
	return false
}
