package secret

import (
	"regexp"
	"strings"
)

// value matches a quoted or bare value. Quotes may be escaped, as in JSON inside a string.
const value = `(\\"(?:[^"\\]|\\[^"])*(?:\\")?|"(?:[^"\\]|\\.)*"?|'[^']*'?|[^\s"';&}]+)`

var (
	tokenShapes = lazy(`-----BEGIN [A-Z ]*PRIVATE KEY-----[^-]*(?:-----END [A-Z ]*-----)?|\b(?:` +
		`eyJ[\w-]{8,}\.[\w-]{8,}(?:\.[\w-]*)?|(?:gh[pousr]|github_pat|npm|hf|ntn|sbp|lin_api|whsec|[sr]k_live|[sr]k_test)_\w{16,}|` +
		`(?:sk|glpat|xox[a-z]|xapp|tvly|pplx)-[\w-]{16,}|(?:AKIA|ASIA)[A-Z0-9]{16}|AIza[\w-]{30,}|ya29\.[\w.-]{20,})`)
	schemeValue = lazy(`(?i)\b(Bearer|Basic|DPoP)\s+([\w.~+/=-]{8,})`)
	urls        = lazy(`\b[a-zA-Z][\w+.-]*://[^\s"<>\\]*[^\s"'<>\\]`)
	// The connection strings of MySQL's Go driver and of Oracle have no "//".
	databaseLogin = lazy(`[\w.-]+:\S+(@(?:tcp|unix)\()|(\bjdbc:\w+:\w+:)[^\s@]+(@)`)
	// In a list such as Server=a;Password=b c; a value runs to the semicolon.
	listedPassword = lazy(`(?i)\b((?:password|pwd)=)[^;"'\r\n]+;`)
	headerLine     = lazy(`(?i)\b((?:authorization|cookie)\s*:\s*(?:(?:Bearer|Basic|DPoP|Token)\s+)?)[^"'\r\n]+`)
	namedValue     = lazy(`([\w.-]+)(\\?["']?\s*[:=]\s*)`)
	flagValue      = lazy(`(?:^|\s)(--?[\w-]+)(\s+)`)
	valueAt        = lazy(`^` + value)
	nameWords      = lazy(`[A-Z]?[a-z]+|[A-Z]+`)
	afterAcronym   = lazy(`([A-Z])([A-Z][a-z])`)
)

// Scrub masks the credentials that it recognises in s.
func Scrub(s string) string {
	return pastEscapes(s, func(s string) string { return scrub(s, IsName, scrubURL) })
}

// pastEscapes lets a pattern see that a word starts after the n of an escaped newline.
func pastEscapes(s string, mask func(string) string) string {
	if !strings.Contains(s, `\`) {
		return mask(s)
	}
	const boundary = "\x1f"
	marked := strings.NewReplacer(`\n`, `\n`+boundary, `\r`, `\r`+boundary, `\t`, `\t`+boundary).Replace(s)
	return strings.NewReplacer(`\n`+boundary, `\n`, `\r`+boundary, `\r`, `\t`+boundary, `\t`).Replace(mask(marked))
}

func scrub(s string, isName func(string) bool, inURL func(string) string) string {
	if strings.Contains(s, "://") {
		s = urls().ReplaceAllStringFunc(s, inURL)
	}
	if len(s) >= 16 {
		s = tokenShapes().ReplaceAllString(s, Mask)
	}
	if strings.ContainsAny(s, ":=") {
		if strings.Contains(s, "@") {
			s = databaseLogin().ReplaceAllString(s, "${2}"+Mask+"${1}${3}")
		}
		if strings.Contains(s, ";") {
			s = listedPassword().ReplaceAllString(s, "${1}"+Mask+";")
		}
		s = headerLine().ReplaceAllString(s, "${1}"+Mask)
		s = maskNamed(s, namedValue(), isName)
	}
	if strings.ContainsAny(s, " \t") {
		s = schemeValue().ReplaceAllStringFunc(s, scrubScheme)
		s = maskNamed(s, flagValue(), isName)
	}
	return s
}

// scrubScheme spares prose such as "Basic authentication".
func scrubScheme(match string) string {
	words := strings.Fields(match)
	if !strings.ContainsFunc(strings.TrimRight(words[1][1:], "."), func(r rune) bool { return r < 'a' || r > 'z' }) {
		return match
	}
	return words[0] + " " + Mask
}

// maskNamed masks the value after each match of names whose first group is secret.
func maskNamed(s string, names *regexp.Regexp, secret func(name string) bool) string {
	var b strings.Builder
	done := 0
	for _, at := range names.FindAllStringSubmatchIndex(s, -1) {
		if at[0] < done || !secret(s[at[2]:at[3]]) {
			continue
		}
		v := valueAt().FindString(s[at[1]:])
		if isScheme(v) && strings.HasPrefix(s[at[1]+len(v):], " ") {
			at[1] += len(v) + 1
			v = valueAt().FindString(s[at[1]:])
		}
		if v = strings.TrimSuffix(v, ","); v == "" || strings.HasPrefix(v, "--") {
			continue
		}
		quote := v[:len(v)-len(strings.TrimLeft(v, `\"'`))]
		b.WriteString(s[done:at[1]] + quote + Mask + quote)
		done = at[1] + len(v)
	}
	return b.String() + s[done:]
}

func isScheme(word string) bool {
	switch strings.ToLower(word) {
	case "bearer", "basic", "dpop", "token":
		return true
	}
	return false
}

// Prose masks tokens, and the credentials in URLs. It is for text that speaks of secrets, such as a tool's description.
func Prose(s string) string {
	if strings.Contains(s, "://") {
		s = urls().ReplaceAllStringFunc(s, func(url string) string { return maskURL(url, IsName) })
	}
	return Tokens(s)
}

// MaskNamed masks the value of each NAME=value or "NAME": value whose name hides picks.
func MaskNamed(s string, hides func(name string) bool) string {
	return pastEscapes(s, func(s string) string { return maskNamed(s, namedValue(), hides) })
}
