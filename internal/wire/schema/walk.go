// Package schema reads the JSON Schemas that peers send, at bounded cost and without fetching anything.
package schema

import (
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Object is a decoded JSON object.
type Object = map[string]any

// The keywords that hold schemas. Elsewhere, as in default or examples, an object is data.
var (
	named = strings.Fields("properties patternProperties dependentSchemas dependencies $defs definitions")
	plain = strings.Fields("items prefixItems additionalItems additionalProperties unevaluatedItems unevaluatedProperties " +
		"contains propertyNames allOf anyOf oneOf not if then else contentSchema")
)

// mapChildren returns a copy of s with each schema right below it replaced. It goes in a fixed order.
func mapChildren(s Object, replace func(child any, steps ...string) any) Object {
	out := maps.Clone(s)
	for _, keyword := range slices.Sorted(maps.Keys(s)) {
		members, isObject := s[keyword].(Object)
		switch list, isList := s[keyword].([]any); {
		case isObject && slices.Contains(named, keyword):
			replaced := Object{}
			for _, name := range slices.Sorted(maps.Keys(members)) {
				replaced[name] = replace(members[name], keyword, name)
			}
			out[keyword] = replaced
		case !slices.Contains(plain, keyword):
		case isList:
			replaced := make([]any, len(list))
			for i, child := range list {
				replaced[i] = replace(child, keyword, strconv.Itoa(i))
			}
			out[keyword] = replaced
		default:
			out[keyword] = replace(s[keyword], keyword)
		}
	}
	return out
}

// Walk visits a schema and all within it, but not what they refer to. The path is valid only during the visit.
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
