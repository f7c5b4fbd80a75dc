package secret

import (
	"strings"
)

// HasToken reports whether s holds a token of a well-known shape.
func HasToken(s string) bool { return len(s) >= 16 && tokenShapes().MatchString(s) }

// Tokens masks the tokens of well-known shapes, and nothing else.
func Tokens(s string) string {
	return pastEscapes(s, func(s string) string { return tokenShapes().ReplaceAllString(s, Mask) })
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

// KeyBlock follows a private key that a log spreads over many lines.
type KeyBlock bool

// Holds takes the next line of a log, and reports whether that is the data of a key.
func (k *KeyBlock) Holds(line string) bool {
	isData := bool(*k) && !strings.Contains(line, "-----END") && (!strings.Contains(strings.TrimSpace(line), " ") || strings.Contains(line, ": "))
	*k = KeyBlock(isData || strings.Contains(line, "PRIVATE KEY-----") && strings.Contains(line, "-----BEGIN") && !strings.Contains(line, "-----END"))
	return isData
}
