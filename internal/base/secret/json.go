package secret

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// maxDepth bounds the recursion. Anything deeper is masked unread.
const maxDepth = 200

// ScrubJSON masks the credentials in valid JSON, and the values whose path hide picks.
// Every other byte stays. An array's elements have "" in the path.
func ScrubJSON(raw string, hide func(path []string) bool) string {
	var b strings.Builder
	done := 0
	var walk func(v gjson.Result, path []string)
	walk = func(v gjson.Result, path []string) {
		var replacement string
		switch {
		case len(path) > maxDepth || hide(path):
			replacement = Mask
		case v.Type == gjson.JSON:
			for key, child := range v.All() {
				walk(child, append(path, key.Str))
			}
			return
		case v.Type != gjson.String || v.Str == "":
			return
		case IsName(nearestName(path)):
			replacement = Mask
		default:
			if replacement = Scrub(v.Str); replacement == v.Str {
				return
			}
		}
		quoted, _ := json.Marshal(replacement) // a string always encodes
		b.WriteString(raw[done:v.Index] + string(quoted))
		done = v.Index + len(v.Raw)
	}
	raw = strings.TrimSpace(raw)
	walk(gjson.Parse(raw), nil)
	return b.String() + raw[done:]
}

// nearestName is the key of a value, or of the list that it is in.
func nearestName(path []string) string {
	for _, key := range slices.Backward(path) {
		if key != "" {
			return key
		}
	}
	return ""
}
