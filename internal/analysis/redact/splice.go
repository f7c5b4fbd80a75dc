package redact

// A JSON string is scrubbed in its decoded form, and encoding that again could change its escapes.
// So the pieces between the masks are found in the decoded original, and their spelling is copied
// from the JSON. "caf\u00e9 token=abc" is scrubbed as `café token=[redacted]`, and is written as
// "caf\u00e9 token=[redacted]".

import (
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/mcpotel/mcpotel/internal/base/secret"
)

// splice returns JSON for scrubbed, in which what was kept of the string v is spelled as it was.
func splice(v gjson.Result, scrubbed string) string {
	spliced, ok := joinKept(v, strings.Split(scrubbed, secret.Mask))
	if ok && gjson.Parse(spliced).Str == scrubbed {
		return spliced
	}

	var quoted strings.Builder
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(scrubbed) // a string always encodes
	return strings.TrimSpace(quoted.String())
}

// joinKept puts masks between the original spellings of the pieces. It fails if one is not in v.
func joinKept(v gjson.Result, pieces []string) (string, bool) {
	source := spelling{raw: v.Raw[1 : len(v.Raw)-1]} // without the quotes
	spelled := make([]string, len(pieces))
	from := 0

	for i, piece := range pieces {
		find := strings.Index
		if i == len(pieces)-1 {
			find = strings.LastIndex // the last piece ends the string
		}
		at := find(v.Str[from:], piece)
		if at < 0 {
			return "", false
		}

		start := source.seek(from + at)
		from += at + len(piece)
		spelled[i] = source.raw[start:source.seek(from)]
	}
	return `"` + strings.Join(spelled, secret.Mask) + `"`, true
}

// spelling maps offsets in a decoded string to offsets in its JSON, forwards only.
type spelling struct {
	raw string
	// rawAt and decodedAt are the same place in the two forms.
	rawAt     int
	decodedAt int
}

// seek returns the offset in raw for one in the decoded string.
func (s *spelling) seek(offset int) int {
	for s.decodedAt < offset && s.rawAt < len(s.raw) {
		rawSize, decodedSize := nextUnit(s.raw[s.rawAt:])
		s.rawAt += rawSize
		s.decodedAt += decodedSize
	}
	return min(s.rawAt, len(s.raw))
}

// nextUnit measures the byte or the escape with which raw starts.
func nextUnit(raw string) (rawSize, decodedSize int) {
	const unicodeEscape = len(`\u0000`)
	if raw[0] != '\\' {
		return 1, 1
	}
	if len(raw) < unicodeEscape || raw[1] != 'u' {
		return len(`\n`), 1
	}

	rawSize = unicodeEscape
	hasSecond := len(raw) >= 2*unicodeEscape && strings.HasPrefix(raw[unicodeEscape:], `\u`)
	if hasSecond && isHighSurrogate(raw[len(`\u`):unicodeEscape]) {
		rawSize += unicodeEscape
	}
	return rawSize, len(gjson.Parse(`"` + raw[:rawSize] + `"`).Str)
}

// isHighSurrogate reports whether four hex digits are from D800 to DBFF.
func isHighSurrogate(hex string) bool {
	hex = strings.ToLower(hex)
	return "d800" <= hex && hex <= "dbff"
}
