// Package secret removes recognisable credentials from text and command lines.
package secret

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Mask stands where a secret was. One that must still match its copies has a digest after MaskStart.
const (
	MaskStart = "[redacted"
	Mask      = MaskStart + "]"
)

// Patterns compile on first use: most shims start with a command line that needs few of them.
func lazy(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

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

// harmlessTokens are the words that make "token" mean a position or a piece of text.
var harmlessTokens = strings.Fields("progress page next continuation pagination cursor sync resume search stop start end max min design")

// credentialKinds are the words that make a vaguer one mean a credential.
var credentialKinds = strings.Fields("api access auth authorization secret private")

// Words splits a name such as apiKey or API_KEY into its words, in lower case.
func Words(name string) []string {
	return strings.Fields(strings.ToLower(strings.Join(nameWords().FindAllString(afterAcronym().ReplaceAllString(name, "$1 $2"), -1), " ")))
}

// HasToken reports whether s holds a token of a well-known shape.
func HasToken(s string) bool { return len(s) >= 16 && tokenShapes().MatchString(s) }

// IsName reports whether a flag, key or header of this name holds a credential.
func IsName(name string) bool {
	words := Words(name)
	if len(words) == 0 {
		return false
	}
	// Only the last word counts: token-file and max_tokens are no secrets.
	last := words[len(words)-1]
	switch last {
	case "token":
		return len(words) == 1 || !slices.Contains(harmlessTokens, words[len(words)-2])
	case "tokens":
		return len(words) == 1 && strings.HasPrefix(name, "-") || len(words) > 1 && slices.Contains(credentialKinds, words[len(words)-2])
	case "keys", "header":
		return len(words) > 1 && slices.Contains(credentialKinds, words[len(words)-2])
	case "key":
		return len(words) > 1 || strings.HasPrefix(name, "-")
	case "pass", "pwd", "pat", "auth", "authorization", "bearer", "cookie", "credential", "credentials", "jwt", "passphrase", "dsn", "secrets", "passwords":
		return true
	}
	for _, suffix := range []string{"token", "secret", "password", "passwd", "apikey", "accesskey", "secretkey", "privatekey"} {
		if strings.HasSuffix(last, suffix) {
			return true
		}
	}
	return false
}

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

// URL masks user information and the values in the query and fragment of s, all of which is one URL or URI.
func URL(s string) string { return Scrub(scrubURL(s)) }

func scrubURL(url string) string { return maskURL(url, func(string) bool { return true }) }

func maskURL(url string, hides func(parameter string) bool) string {
	rest, scheme := url, ""
	if at := strings.Index(url, "://"); at >= 0 && !strings.ContainsAny(url[:at], "?#") {
		scheme, rest = url[:at+len("://")], url[at+len("://"):]
	}
	// A password may hold any character, but a later @ can also be part of the path.
	authority, _, _ := strings.Cut(rest, "/")
	if scheme == "" {
		authority = ""
	}
	if at := strings.LastIndex(authority, "@"); at >= 0 {
		rest = Mask + rest[at:]
	} else if _, port, _ := strings.Cut(authority, ":"); strings.Trim(port, "0123456789") != "" && strings.Contains(rest, "@") {
		rest = Mask + rest[strings.LastIndex(rest, "@"):]
	}
	at := strings.IndexAny(rest, "?#")
	if at < 0 {
		return scheme + rest
	}
	pairs := strings.Split(rest[at:], "&")
	for i, pair := range pairs {
		if name, _, ok := strings.Cut(pair, "="); ok && hides(strings.TrimLeft(name, "?#")) {
			pairs[i] = name + "=" + Mask
		}
	}
	return scheme + rest[:at] + strings.Join(pairs, "&")
}

var secretField = lazy(`(^| )(pass ?(word|phrase|code)|passwd|pwd|secret|credentials?|(api|access|secret|private|ssh|signing|encryption) ?key|` +
	`(credit|debit) card|card (number|no)|cvv|cvc|otp|totp|pin( code)?|(seed|recovery) phrase)$`)

// IsField reports whether a form's field of this name or title asks for a secret. It is stricter
// than IsName, because it accuses: project_key and password_hint ask for none.
func IsField(label string) bool {
	words := strings.Join(Words(label), " ")
	return secretField().MatchString(words) || strings.HasSuffix(words, "token") && IsName(label)
}

var answerStart = lazy(`(?s)((?:inputResponses|\bcontent\\?["']?\s*[:=]\s*\{)).*`)

// ScrubFragment is Scrub for text that may hold a broken or logged message. It also masks
// requestState, and everything from where a form's answer could begin.
func ScrubFragment(s string) string { return Scrub(HideAnswers(s)) }

// HideAnswers is that part of ScrubFragment alone.
func HideAnswers(s string) string {
	if strings.Contains(s, "content") || strings.Contains(s, "inputResponses") {
		s = answerStart().ReplaceAllString(s, "${1}"+Mask)
	}
	if strings.Contains(s, "requestState") {
		s = maskNamed(s, namedValue(), func(name string) bool { return strings.HasSuffix(name, "requestState") })
	}
	return s
}

var challengeSecret = lazy(`(?i)\b(nonce|opaque|\w*token)(\s*=\s*)("(?:[^"\\]|\\.)*"|[^\s,"]+)`)

// Challenge masks the secrets in a WWW-Authenticate field. Unlike Scrub, it keeps the grammar and the scopes.
func Challenge(s string) string {
	s = Tokens(urls().ReplaceAllStringFunc(s, Address))
	return challengeSecret().ReplaceAllStringFunc(s, func(match string) string {
		parts := challengeSecret().FindStringSubmatch(match)
		if strings.HasPrefix(parts[3], `"`) {
			return parts[1] + parts[2] + `"` + Mask + `"`
		}
		return parts[1] + parts[2] + strings.Trim(Mask, "[]")
	})
}

// Tokens masks the tokens of well-known shapes, and nothing else.
func Tokens(s string) string {
	return pastEscapes(s, func(s string) string { return tokenShapes().ReplaceAllString(s, Mask) })
}

// Prose masks tokens, and the credentials in URLs. It is for text that speaks of secrets, such as a tool's description.
func Prose(s string) string {
	if strings.Contains(s, "://") {
		s = urls().ReplaceAllStringFunc(s, func(url string) string { return maskURL(url, IsName) })
	}
	return Tokens(s)
}

// IsExample reports whether a keyword of JSON Schema holds values of what the schema describes.
func IsExample(keyword string) bool {
	return keyword == "default" || keyword == "const" || keyword == "examples"
}
