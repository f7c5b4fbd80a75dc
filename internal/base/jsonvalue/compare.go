// Package jsonvalue says where two JSON values differ.
package jsonvalue

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/mcpotel/mcpotel/internal/base/secret"
	"github.com/mcpotel/mcpotel/internal/base/text"
)

type object = map[string]any

// Absent stands for what one side lacks.
type Absent struct{}

// Difference is one place.
type Difference struct {
	Path          string
	Before, After any
}

// Decode reads JSON for Compare. What is not JSON is Absent.
func Decode(raw string) any {
	var v any
	decoder := json.NewDecoder(strings.NewReader(raw))
	if decoder.UseNumber(); decoder.Decode(&v) != nil {
		return Absent{}
	}
	return MapLeaves(v, func(leaf any) any {
		if number, ok := leaf.(json.Number); ok {
			return Canonical(gjson.Parse(string(number)))
		}
		return leaf
	})
}

// MapLeaves copies a value, replacing whatever is neither object nor array.
func MapLeaves(v any, replace func(any) any) any {
	switch v := v.(type) {
	case object:
		out := make(object, len(v))
		for name, member := range v {
			out[name] = MapLeaves(member, replace)
		}
		return out
	case []any:
		out := make([]any, len(v))
		for i, element := range v {
			out[i] = MapLeaves(element, replace)
		}
		return out
	default:
		return replace(v)
	}
}

// Member is Absent for one that is not there.
func Member(of map[string]any, name string) any {
	if value, ok := of[name]; ok {
		return value
	}
	return Absent{}
}

// Comparison keeps the first few differences, and counts all.
type Comparison struct {
	// Same judges a text of the earlier side that is not equal to its counterpart.
	Same  func(before string, after any) bool
	First []Difference
	Count int
}

const kept = 5

// Masked is a Same for an earlier side that was scrubbed: a mask stands for anything.
func Masked(before string, after any) bool {
	said, isText := after.(string)
	return before == secret.Mask && after != (Absent{}) || isText && secret.Covers(before, said)
}

// Compare adds the differences of two values that are at path.
func (c *Comparison) Compare(before, after any, path ...string) {
	switch was := before.(type) {
	case object:
		if is, ok := after.(object); ok {
			for _, name := range slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(was)), maps.Keys(is))))) {
				c.Compare(Member(was, name), Member(is, name), append(path, name)...)
			}
			return
		}
	case []any:
		if is, ok := after.([]any); ok {
			for i := range max(len(was), len(is)) {
				c.Compare(element(was, i), element(is, i), append(path, strconv.Itoa(i))...)
			}
			return
		}
	case string:
		if before == after || c.Same != nil && c.Same(was, after) {
			return
		}
	default:
		if before == after {
			return
		}
	}
	if c.Count++; c.Count <= kept {
		c.First = append(c.First, Difference{text.Name(strings.Join(path, ".")), before, after})
	}
}

func element(list []any, i int) any {
	if i < len(list) {
		return list[i]
	}
	return Absent{}
}

// Spell writes a value as JSON.
func Spell(v any) string {
	if v == (Absent{}) {
		return "(absent)"
	}
	var b strings.Builder
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(v) // it was decoded from JSON
	return strings.TrimSpace(b.String())
}

// Excerpts start shortly before the first difference of two texts, which is often near their end.
func Excerpts(before, after string) (string, string) {
	same := 0
	for same < min(len(before), len(after)) && before[same] == after[same] {
		same++
	}
	if same > 80 {
		from := same - 40
		if space := strings.LastIndexByte(before[from-30:from], ' '); space >= 0 {
			from += space - 30
		}
		before, after = "…"+strings.ToValidUTF8(before[from:], ""), "…"+strings.ToValidUTF8(after[from:], "")
	}
	return text.Clip(before, 300), text.Clip(after, 300)
}

// Path is steps into a value. A step of * is every member or element.
type Path []string

// ParsePath reads a.b.0, a.*.c, or the same as a JSONPath, leaving out a start that only names the root.
func ParsePath(s string, roots ...string) Path {
	path := strings.FieldsFunc(s, func(r rune) bool { return r == '.' || r == '[' || r == ']' })
	for _, root := range append([]string{"$"}, roots...) {
		if len(path) > 1 && path[0] == root {
			path = path[1:]
		}
	}
	return path
}

// Remove takes what the path leads to out of v. An element becomes null, so that the rest keep their places.
func (p Path) Remove(v any) {
	if len(p) == 0 {
		return
	}
	switch v := v.(type) {
	case object:
		for name, member := range v {
			if p[0] != "*" && p[0] != name {
				continue
			}
			if p[1:].Remove(member); len(p) == 1 {
				delete(v, name)
			}
		}
	case []any:
		for i, element := range v {
			if p[0] != "*" && p[0] != strconv.Itoa(i) {
				continue
			}
			if p[1:].Remove(element); len(p) == 1 {
				v[i] = nil
			}
		}
	}
}

// Excerpt is a Difference that is fit to show.
type Excerpt struct{ Path, Before, After string }

// Shown takes its values from the same comparison of scrubbed copies, in which two secrets look alike.
func (c *Comparison) Shown(scrubbed *Comparison) (shown []Excerpt) {
	for _, d := range c.First {
		e := Excerpt{d.Path, secret.Mask, secret.Mask}
		if i := slices.IndexFunc(scrubbed.First, func(s Difference) bool { return s.Path == d.Path }); i >= 0 {
			e.Before, e.After = Excerpts(Spell(scrubbed.First[i].Before), Spell(scrubbed.First[i].After))
		}
		shown = append(shown, e)
	}
	return shown
}
