package secret

import "strings"

// minTokenLength is no longer than any match of knownToken.
const minTokenLength = 16

// knownToken matches the credentials that their shape gives away. A new prefix also needs an entry in hints.
var knownToken = lazy(`-----BEGIN [A-Z ]*PRIVATE KEY-----[^-]*(?:-----END [A-Z ]*-----)?|\b(?:` +
	`eyJ[\w-]{8,}\.[\w-]{8,}(?:\.[\w-]*)?|` + // a JWT
	`(?:gh[pousr]|github_pat|npm|hf|ntn|sbp|lin_api|whsec|[sr]k_live|[sr]k_test)_\w{16,}|` + // PREFIX_KEY
	`(?:sk|glpat|xox[a-z]|xapp|tvly|pplx)-[\w-]{16,}|` + // PREFIX-KEY
	`(?:AKIA|ASIA)[A-Z0-9]{16}|` + // AWS
	`AIza[\w-]{30,}|ya29\.[\w.-]{20,})`) // Google

// HasToken reports whether s holds a token of a well-known shape.
func HasToken(s string) bool { return len(s) >= minTokenLength && knownToken().MatchString(s) }

// Tokens masks the tokens of well-known shapes, and nothing else.
func Tokens(s string) string {
	return withEscapeBreaks(s, func(s string) string { return knownToken().ReplaceAllString(s, Mask) })
}

const (
	// minLongWord is the length from which longWord matches.
	minLongWord = 24
	// minRandomChanges is how often a random key changes between letters and digits, at least.
	minRandomChanges = 6
)

var longWord = lazy(`[A-Za-z0-9_-]{24,}`)

// maskRandomWords masks the keys that have neither a name nor a known shape.
func maskRandomWords(s string) string {
	if len(s) < minLongWord {
		return s
	}
	return longWord().ReplaceAllStringFunc(s, func(word string) string {
		if looksRandom(word) {
			return Mask
		}
		return word
	})
}

// looksRandom tells a1b2c3d4… from server-filesystem-2026, by how often a letter is next to a digit.
func looksRandom(word string) bool {
	changes := 0
	for i := 1; i < len(word); i++ {
		atHyphen := word[i-1] == '-' || word[i] == '-'
		if !atHyphen && isDigit(word[i-1]) != isDigit(word[i]) {
			changes++
		}
	}
	return changes >= minRandomChanges
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

// KeyBlock follows a private key in PEM form that a log spreads over many lines, none of which looks secret alone.
// It is true while the log is inside such a key.
type KeyBlock bool

// Holds takes the next line of a log, and reports whether that is the data of a key.
func (k *KeyBlock) Holds(line string) bool {
	if strings.Contains(line, "-----END") {
		*k = false
		return false
	}
	if bool(*k) && fitsInKey(line) {
		return true
	}
	*k = KeyBlock(strings.Contains(line, "-----BEGIN") && strings.Contains(line, "PRIVATE KEY-----"))
	return false
}

// fitsInKey reports whether a line may be Base64, or a header such as "Proc-Type: 4,ENCRYPTED".
// Any other line ends a key that was cut short.
func fitsInKey(line string) bool {
	isOneWord := !strings.Contains(strings.TrimSpace(line), " ")
	return isOneWord || strings.Contains(line, ": ")
}
