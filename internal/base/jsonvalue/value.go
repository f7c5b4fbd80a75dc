// Package jsonvalue compares JSON by what it means, not by how it is spelled.
//
// Two texts are the same value if they differ only in space, the order of members, escapes, or the spelling
// of numbers: {"a":1.0,"b":"\u00e9"} is {"b":"é","a":1}. A large integer keeps every digit, as it is often an id.
//
// [Hash] tells cheaply whether two values are the same. To learn where they differ, [Decode] both, take out
// what is to be ignored with a [Path], and give them to a [Comparison]. A decoded value is a map[string]any,
// an []any, a string, a json.Number, a bool, nil, or [Absent].
package jsonvalue

import (
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"
)

type object = map[string]any

// Absent stands for a value that is not there, as opposed to one that is null.
type Absent struct{}

func isAbsent(v any) bool {
	_, absent := v.(Absent)
	return absent
}

// Decode reads JSON, and spells its numbers as [Canonical] does. What is not JSON is [Absent].
func Decode(raw string) any {
	decoder := json.NewDecoder(strings.NewReader(raw))
	decoder.UseNumber()
	var v any
	if err := decoder.Decode(&v); err != nil {
		return Absent{}
	}

	return mapLeaves(v, func(leaf any) any {
		if number, ok := leaf.(json.Number); ok {
			return Canonical(gjson.Parse(string(number)))
		}
		return leaf
	})
}

// mapLeaves copies a value, replacing whatever is neither object nor array.
func mapLeaves(v any, replace func(any) any) any {
	switch v := v.(type) {
	case object:
		out := make(object, len(v))
		for name, member := range v {
			out[name] = mapLeaves(member, replace)
		}
		return out
	case []any:
		out := make([]any, len(v))
		for i, element := range v {
			out[i] = mapLeaves(element, replace)
		}
		return out
	default:
		return replace(v)
	}
}

// Member is the member of an object with this name, or [Absent].
func Member(of map[string]any, name string) any {
	if value, ok := of[name]; ok {
		return value
	}
	return Absent{}
}

// element is the element of an array at this index, or [Absent].
func element(of []any, i int) any {
	if i < len(of) {
		return of[i]
	}
	return Absent{}
}

// Spell writes a decoded value for people: as JSON on one line, or as "(absent)".
func Spell(v any) string {
	if isAbsent(v) {
		return "(absent)"
	}

	var b strings.Builder
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(v) // what was decoded from JSON encodes again
	return strings.TrimSpace(b.String())
}
