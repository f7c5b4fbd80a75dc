package schema

import (
	"maps"
	"slices"
	"strconv"
)

// Object is a decoded JSON object.
type Object = map[string]any

// The keywords that hold subschemas. Elsewhere, as in default or examples, an object is data.
var (
	// mapKeywords hold an object whose members are schemas.
	mapKeywords = []string{
		"properties", "patternProperties", "dependentSchemas", "dependencies", "$defs", "definitions",
	}
	// schemaKeywords hold one schema, or a list of them.
	schemaKeywords = []string{
		"items", "prefixItems", "additionalItems", "additionalProperties", "unevaluatedItems", "unevaluatedProperties",
		"contains", "propertyNames", "allOf", "anyOf", "oneOf", "not", "if", "then", "else", "contentSchema",
	}
)

// Walk visits a schema and all its subschemas, but follows no $ref.
// The path, such as [properties city], is valid only during the visit.
func Walk(root any, visit func(s any, path []string)) {
	var path []string
	var walk func(s any, steps ...string) any
	walk = func(s any, steps ...string) any {
		path = append(path, steps...)
		visit(s, path)
		if object, ok := s.(Object); ok {
			mapChildren(object, walk)
		}
		path = path[:len(path)-len(steps)]
		return s
	}
	walk(root)
}

// mapChildren returns a copy of s in which each direct subschema is replaced. It goes in the order of their names.
// The steps to a child are its keyword and then, if the keyword holds several, its name or index.
func mapChildren(s Object, replace func(child any, steps ...string) any) Object {
	out := maps.Clone(s)
	for _, keyword := range sortedKeys(s) {
		members, isObject := s[keyword].(Object)
		list, isList := s[keyword].([]any)

		switch {
		case isObject && slices.Contains(mapKeywords, keyword):
			replaced := Object{}
			for _, name := range sortedKeys(members) {
				replaced[name] = replace(members[name], keyword, name)
			}
			out[keyword] = replaced
		case isList && slices.Contains(schemaKeywords, keyword):
			replaced := make([]any, len(list))
			for i, child := range list {
				replaced[i] = replace(child, keyword, strconv.Itoa(i))
			}
			out[keyword] = replaced
		case slices.Contains(schemaKeywords, keyword):
			out[keyword] = replace(s[keyword], keyword)
		}
	}
	return out
}

func sortedKeys(object Object) []string {
	return slices.Sorted(maps.Keys(object))
}
