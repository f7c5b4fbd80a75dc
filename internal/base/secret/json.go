package secret

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// maxDepth bounds the recursion. Anything deeper is masked unread.
const maxDepth = 200

// ScrubJSON masks the credentials in valid JSON, and the values whose path hide picks. Every other byte stays,
// but for space around the whole. A path is the names that lead to a value, with "" for an element of an array.
func ScrubJSON(raw string, hide func(path []string) bool) string {
	s := jsonScrubber{raw: strings.TrimSpace(raw), hide: hide}
	s.visit(gjson.Parse(s.raw), nil)
	return s.out.String() + s.raw[s.done:]
}

// jsonScrubber copies raw to out, with some values replaced.
type jsonScrubber struct {
	raw  string
	hide func(path []string) bool
	out  strings.Builder
	done int // raw[:done] has been dealt with
}

func (s *jsonScrubber) visit(v gjson.Result, path []string) {
	switch {
	case len(path) > maxDepth || s.hide(path):
		s.replace(v, Mask)
	case v.Type == gjson.JSON:
		for name, child := range v.All() {
			s.visit(child, append(path, name.Str))
		}
	case v.Type != gjson.String || v.Str == "":
		// Only text can be a credential.
	case IsName(nearestName(path)):
		s.replace(v, Mask)
	default:
		if scrubbed := Scrub(v.Str); scrubbed != v.Str {
			s.replace(v, scrubbed)
		}
	}
}

// replace puts a string in the place of v. Values must come in the order that they have in raw.
func (s *jsonScrubber) replace(v gjson.Result, with string) {
	quoted, _ := json.Marshal(with) // a string always encodes
	s.out.WriteString(s.raw[s.done:v.Index])
	s.out.Write(quoted)
	s.done = v.Index + len(v.Raw)
}

// nearestName is the name of a value, or of the array that it is in.
func nearestName(path []string) string {
	for _, name := range slices.Backward(path) {
		if name != "" {
			return name
		}
	}
	return ""
}
