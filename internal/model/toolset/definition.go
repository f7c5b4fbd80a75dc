// Package toolset reads the tools that servers list, compares their definitions, and keeps trusted ones in a file.
package toolset

import (
	"fmt"
	"maps"
	"strings"

	"github.com/mcpotel/mcpotel/internal/base/jsonvalue"
	"github.com/mcpotel/mcpotel/internal/base/secret"
	"github.com/mcpotel/mcpotel/internal/wire/schema"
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
	tool, _ = jsonvalue.Decode(raw).(schema.Object)
	return tool
}

// Define reduces a decoded tool to its Definition.
func Define(tool schema.Object) Definition {
	d := Definition{}
	for _, field := range fields {
		value := tool[field]
		members, isObject := value.(schema.Object)
		list, isList := value.([]any)
		if strings.HasSuffix(field, "Schema") {
			value = schema.Normal(value)
		} else if isObject {
			members = maps.Clone(members)
			value = members
			maps.DeleteFunc(members, func(name string, v any) bool { return v == nil || defaults[field][name] == v })
		}
		if value != nil && value != "" && (!isObject || len(members) > 0) && (!isList || len(list) > 0) {
			d[field] = value
		}
	}
	return d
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

// Compare lists the fields that differ.
func Compare(before, after Definition) (changes []Change) {
	for _, field := range fields {
		was, is := jsonvalue.Member(before, field), jsonvalue.Member(after, field)
		if usual := defaults[field]; usual != nil {
			was, is = withDefaults(was, usual), withDefaults(is, usual)
		}
		c := jsonvalue.Comparison{Same: sameText}
		if c.Compare(was, is, field); c.Count == 0 {
			continue
		}
		change := Change{Field: field, Places: c.Count}
		change.Before, change.After = jsonvalue.Excerpts(spell(c.First[0].Before), spell(c.First[0].After))
		if holdsSecret(strings.Split(c.First[0].Path, "."), secret.IsKey) {
			change.Before, change.After = secret.Mask, secret.Mask
		}
		for _, d := range c.First {
			change.Paths = append(change.Paths, d.Path)
		}
		changes = append(changes, change)
	}
	return changes
}

func withDefaults(v any, usual schema.Object) any {
	members, isObject := v.(schema.Object)
	if !isObject && v != (jsonvalue.Absent{}) {
		return v
	}
	all := maps.Clone(usual)
	maps.Copy(all, members)
	return all
}

func spell(v any) string {
	s, isText := v.(string)
	if object, ok := v.(schema.Object); ok { // it may be a whole property, with its default
		v = map[string]any(Definition(object).Scrubbed(func(s string) string { return s }, func(string) bool { return true }))
	}
	if !isText {
		s = jsonvalue.Spell(v)
	}
	s, _, _ = strings.Cut(s, lengthMark)
	return secret.ScrubPayload(s)
}
