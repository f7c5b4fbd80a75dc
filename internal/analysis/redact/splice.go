package redact

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/mcpotel/mcpotel/internal/base/secret"
)

// splice writes the JSON string v anew as scrubbed. What was kept is spelled as it was, escapes and all.
func splice(v gjson.Result, scrubbed string) string {
	if out, ok := spliceKept(v, strings.Split(scrubbed, secret.Mask)); ok && gjson.Parse(out).Str == scrubbed {
		return out
	}
	var quoted strings.Builder
	enc := json.NewEncoder(&quoted)
	enc.SetEscapeHTML(false)
	_ = enc.Encode(scrubbed) // a string always encodes
	return strings.TrimSpace(quoted.String())
}

func spliceKept(v gjson.Result, kept []string) (string, bool) {
	c := cursor{raw: v.Raw[1 : len(v.Raw)-1]}
	pieces, from := make([]string, len(kept)), 0
	for i, piece := range kept {
		at := strings.Index(v.Str[from:], piece)
		if i == len(kept)-1 {
			at = strings.LastIndex(v.Str[from:], piece)
		}
		if at < 0 {
			return "", false
		}
		start := c.seek(from + at)
		from += at + len(piece)
		pieces[i] = c.raw[start:c.seek(from)]
	}
	return `"` + strings.Join(pieces, secret.Mask) + `"`, true
}

// cursor maps offsets in a string to offsets in its JSON spelling, forwards only.
type cursor struct {
	raw           string
	spelled, read int
}

func (c *cursor) seek(offset int) int {
	for c.read < offset && c.spelled < len(c.raw) {
		size, rest := 1, c.raw[c.spelled:]
		switch {
		case rest[0] != '\\':
			c.read++
		case len(rest) < 6 || rest[1] != 'u':
			size = 2
			c.read++
		default:
			if size = 6; len(rest) >= 12 && rest[6:8] == `\u` && slices.Contains([]string{"d8", "d9", "da", "db"}, strings.ToLower(rest[2:4])) {
				size = 12 // a surrogate pair
			}
			c.read += len(gjson.Parse(`"` + rest[:size] + `"`).Str)
		}
		c.spelled += size
	}
	return min(c.spelled, len(c.raw))
}
