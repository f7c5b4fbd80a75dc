package mcp

import (
	"encoding/base64"
	"strings"
)

// FitsHeader reports whether a header can hold every character of a value.
func FitsHeader(value string) bool {
	return !strings.ContainsFunc(value, func(r rune) bool { return r > '~' || r < ' ' && r != '\t' })
}

// EncodeHeader encodes a value that a header cannot hold as it is.
func EncodeHeader(value string) string {
	if FitsHeader(value) && strings.TrimSpace(value) == value && !strings.HasPrefix(value, opening) {
		return value
	}
	return opening + base64.StdEncoding.EncodeToString([]byte(value)) + closing
}

// DecodeHeader undoes Wrap. A value whose Base64 is broken comes back as it is.
func DecodeHeader(field string) (value string, ok bool) {
	inner, wrapped := strings.CutPrefix(field, opening)
	if !wrapped || !strings.HasSuffix(inner, closing) {
		return field, true
	}
	decoded, err := base64.StdEncoding.DecodeString(strings.TrimSuffix(inner, closing))
	if err != nil {
		return field, false
	}
	return string(decoded), true
}
