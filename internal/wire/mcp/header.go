package mcp

import (
	"encoding/base64"
	"strings"
)

// A mirrored value that a header cannot hold is sent as Base64 between these: café is =?base64?Y2Fmw6k=?=.
const (
	encodedPrefix = "=?base64?"
	encodedSuffix = "?="
)

// FitsHeader reports whether a header can hold every character of a value: all are printable ASCII, or tabs.
func FitsHeader(value string) bool {
	return !strings.ContainsFunc(value, func(r rune) bool {
		isPrintable := ' ' <= r && r <= '~'
		return !isPrintable && r != '\t'
	})
}

// EncodeHeader returns the header field that mirrors a value. It is the value itself, where that would arrive intact.
func EncodeHeader(value string) string {
	isPadded := strings.TrimSpace(value) != value
	looksEncoded := strings.HasPrefix(value, encodedPrefix)
	if FitsHeader(value) && !isPadded && !looksEncoded {
		return value
	}
	return encodedPrefix + base64.StdEncoding.EncodeToString([]byte(value)) + encodedSuffix
}

// DecodeHeader undoes [EncodeHeader]. If the Base64 is broken, the field comes back as it is, and ok is false.
func DecodeHeader(field string) (value string, ok bool) {
	encoded, hasPrefix := strings.CutPrefix(field, encodedPrefix)
	encoded, hasSuffix := strings.CutSuffix(encoded, encodedSuffix)
	if !hasPrefix || !hasSuffix {
		return field, true
	}

	decoded, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil {
		return field, false
	}
	return string(decoded), true
}
