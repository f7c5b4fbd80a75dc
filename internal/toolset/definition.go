// Package toolset reads the tools that servers list, compares their definitions, and keeps trusted ones in a file.
package toolset

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/mcpotel/mcpotel/internal/canon"
	"github.com/mcpotel/mcpotel/internal/schema"
	"github.com/mcpotel/mcpotel/internal/secret"
	"github.com/mcpotel/mcpotel/internal/text"
)

// Definition is what a model or a host acts on of a tool, without what spells out a default.
type Definition schema.Object

// fields are in the order in which their changes are told.
var fields = []string{"description", "title", "inputSchema", "outputSchema", "annotations", "execution", "icons"}

var defaults = map[string]schema.Object{
	"annotations": {"readOnlyHint": false, "idempotentHint": false, "destructiveHint": true, "openWorldHint": true, "title": ""},
	"execution":   {"taskSupport": "forbidden"},
}

// Decode reads a listed tool as it is. What is no object gives none.
func Decode(raw string) (tool schema.Object) {
	decoder := json.NewDecoder(strings.NewReader(raw))
	if decoder.UseNumber(); decoder.Decode(&tool) != nil {
		return nil
	}
	return tool
}

// Define reduces a decoded tool to its Definition.
func Define(tool schema.Object) Definition {
	d := Definition{}
	for _, field := range fields {
		value := mapLeaves(tool[field], func(leaf any) any {
			if number, ok := leaf.(json.Number); ok {
				return canon.Value(gjson.Parse(string(number)))
			}
			return leaf
		})
		members, isObject := value.(schema.Object)
		list, isList := value.([]any)
		if strings.HasSuffix(field, "Schema") {
			value = schema.Normal(value)
		} else {
			maps.DeleteFunc(members, func(name string, v any) bool { return v == nil || defaults[field][name] == v })
		}
		if value != nil && value != "" && (!isObject || len(members) > 0) && (!isList || len(list) > 0) {
			d[field] = value
		}
	}
	return d
}

// mapLeaves copies a value, replacing whatever is neither object nor array.
func mapLeaves(v any, replace func(any) any) any {
	switch v := v.(type) {
	case schema.Object:
		out := make(schema.Object, len(v))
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

// Change is how one field of a definition differs.
type Change struct {
	Field string `json:"field"`
	// Paths are the first few places that differ, and Places counts all. Before and After are excerpts from the first.
	Paths  []string `json:"paths"`
	Places int      `json:"places"`
	Before string   `json:"before"`
	After  string   `json:"after"`
}

// Where names the places in a sentence.
func (c *Change) Where() string {
	if more := c.Places - len(c.Paths); more > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(c.Paths, ", "), more)
	}
	return strings.Join(c.Paths, ", ")
}

// absent stands for a member that one side lacks.
type absent struct{}

// Compare lists the fields that differ.
func Compare(before, after Definition) (changes []Change) {
	for _, field := range fields {
		c, was, is := Change{Field: field}, member(before, field), member(after, field)
		if usual := defaults[field]; usual != nil {
			was, is = withDefaults(was, usual), withDefaults(is, usual)
		}
		if c.compare([]string{field}, was, is); c.Places > 0 {
			changes = append(changes, c)
		}
	}
	return changes
}

func member(object schema.Object, name string) any {
	if value, ok := object[name]; ok {
		return value
	}
	return absent{}
}

func withDefaults(v any, usual schema.Object) any {
	members, isObject := v.(schema.Object)
	if !isObject && v != (absent{}) {
		return v
	}
	all := maps.Clone(usual)
	maps.Copy(all, members)
	return all
}

func (c *Change) compare(path []string, before, after any) {
	switch was := before.(type) {
	case schema.Object:
		if is, ok := after.(schema.Object); ok {
			for _, name := range slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(was)), maps.Keys(is))))) {
				c.compare(append(path, name), member(was, name), member(is, name))
			}
			return
		}
	case []any:
		if is, ok := after.([]any); ok && len(is) == len(was) {
			for i := range was {
				c.compare(append(path, strconv.Itoa(i)), was[i], is[i])
			}
			return
		}
	case string:
		if is, ok := after.(string); ok && sameText(was, is) {
			return
		}
	default:
		if before == after {
			return
		}
	}
	if c.Places++; c.Places == 1 {
		c.Before, c.After = excerpts(spell(before), spell(after))
	}
	if c.Places <= 4 {
		c.Paths = append(c.Paths, text.Name(strings.Join(path, ".")))
	}
}

func spell(v any) string {
	if s, ok := v.(string); ok {
		return s
	} else if v == (absent{}) {
		return "(absent)"
	}
	data, _ := json.Marshal(v) // it was decoded from JSON
	return string(data)
}

// excerpts start shortly before the first difference, since what is slipped into a description comes last.
func excerpts(before, after string) (string, string) {
	before, after = secret.ScrubPayload(before), secret.ScrubPayload(after)
	before, _, _ = strings.Cut(before, lengthMark)
	same := 0
	for same < min(len(before), len(after)) && before[same] == after[same] {
		same++
	}
	if from := strings.LastIndexByte(before[:max(0, same-40)], ' '); same > 80 && from > 0 {
		before, after = "…"+before[from:], "…"+after[from:]
	}
	squeeze := func(s string) string { return text.Clip(strings.Join(strings.Fields(s), " "), 300) }
	return squeeze(before), squeeze(after)
}
