package jsonscan

import (
	"iter"
	"strings"

	"github.com/tidwall/gjson"
)

// Members is gjson's All for an object, but skips long strings many times faster.
// It yields the names, and values that have their Index. Where raw is not valid, gjson makes what it can of the rest.
func Members(raw string) iter.Seq2[string, gjson.Result] {
	return func(yield func(string, gjson.Result) bool) {
		done := 0
		for i := skipSpace(raw, 0); i < len(raw) && (raw[i] == ',' && done > 0 || raw[i] == '{' && done == 0); done++ {
			nameAt := skipSpace(raw, i+1)
			nameEnd := skipString(raw, nameAt)
			colon := skipSpace(raw, nameEnd)
			if colon >= len(raw) || raw[colon] != ':' {
				break
			}
			at := skipSpace(raw, colon+1)
			end := skipValue(raw, at)
			if i = skipSpace(raw, end); i >= len(raw) || end == at {
				break
			}
			value := parse(raw[at:end])
			if value.Index = at; !yield(parse(raw[nameAt:nameEnd]).Str, value) || raw[i] == '}' {
				return
			}
		}
		for name, value := range gjson.Parse(raw).All() {
			if done--; done < 0 && !yield(name.Str, value) {
				return
			}
		}
	}
}

// Member is the first with a name.
func Member(raw, name string) gjson.Result {
	for key, value := range Members(raw) {
		if key == name {
			return value
		}
	}
	return gjson.Result{}
}

// Elements yields those of a valid array.
func Elements(raw string) iter.Seq[gjson.Result] {
	return func(yield func(gjson.Result) bool) {
		for i := skipSpace(raw, 0); i < len(raw) && (raw[i] == '[' || raw[i] == ','); {
			at := skipSpace(raw, i+1)
			end := skipValue(raw, at)
			if end == at || !yield(parse(raw[at:end])) {
				return
			}
			i = skipSpace(raw, end)
		}
	}
}

// parse is gjson's Parse for exactly one value.
func parse(raw string) gjson.Result {
	switch {
	case raw[0] == '{' || raw[0] == '[':
		return gjson.Result{Type: gjson.JSON, Raw: raw}
	case raw[0] == '"' && len(raw) > 1:
		if text, ok := unescape(raw[1 : len(raw)-1]); ok {
			return gjson.Result{Type: gjson.String, Raw: raw, Str: text}
		}
	}
	return gjson.Parse(raw)
}

var unescaped = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

// unescape gives up at a \u.
func unescape(s string) (string, bool) {
	at := strings.IndexByte(s, '\\')
	if at < 0 {
		return s, true
	}
	var text strings.Builder
	for text.Grow(len(s)); at >= 0; at = strings.IndexByte(s, '\\') {
		if at+1 == len(s) || unescaped[s[at+1]] == 0 {
			return "", false
		}
		text.WriteString(s[:at])
		text.WriteByte(unescaped[s[at+1]])
		s = s[at+2:]
	}
	text.WriteString(s)
	return text.String(), true
}
