package jsonvalue

import (
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"
)

type object = map[string]any

// Absent stands for what one side lacks.
type Absent struct{}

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
