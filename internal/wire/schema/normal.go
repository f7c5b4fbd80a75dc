package schema

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	"github.com/mcpotel/mcpotel/internal/base/secret"
)

// defaults are the values that mean the same as leaving the keyword out.
var defaults = Object{
	"$schema":              draft2020,
	"title":                "",
	"description":          "",
	"required":             []any{},
	"properties":           Object{},
	"$defs":                Object{},
	"definitions":          Object{},
	"additionalProperties": true,
	"items":                true,
	"minLength":            json.Number("0"),
	"minItems":             json.Number("0"),
	"minProperties":        json.Number("0"),
	"uniqueItems":          false,
	"deprecated":           false,
	"readOnly":             false,
	"writeOnly":            false,
}

// Normal returns a copy of a schema in one standard spelling: without the keywords that only state
// a default, and with its sets sorted. For example, {"type":["string"],"minLength":0} is {"type":"string"}.
func Normal(s any) any {
	object, ok := s.(Object)
	if !ok {
		return s
	}

	object = mapChildren(object, func(child any, _ ...string) any { return Normal(child) })
	for keyword, value := range object {
		object[keyword] = normalValue(keyword, value)

		defaultValue, hasDefault := defaults[keyword]
		if hasDefault && (value == nil || reflect.DeepEqual(object[keyword], defaultValue)) {
			delete(object, keyword)
		}
	}
	return object
}

// normalValue is the standard spelling of one keyword's value.
func normalValue(keyword string, value any) any {
	switch keyword {
	case "type", "required", "enum":
		set, isList := value.([]any)
		if keyword == "type" && len(set) == 1 {
			return set[0]
		}
		// A baseline is sorted and then scrubbed. Sorting it again by its masks would change the order.
		if isList && !slices.ContainsFunc(set, isMasked) {
			return sortedByJSON(set)
		}
	case "additionalProperties", "items":
		if reflect.DeepEqual(value, Object{}) {
			return true
		}
	}
	return value
}

func isMasked(v any) bool {
	s, _ := v.(string)
	return strings.Contains(s, secret.Mask)
}

// sortedByJSON returns a copy of a list of any values, in the order of their JSON texts.
func sortedByJSON(list []any) []any {
	type element struct {
		text  string
		value any
	}
	elements := make([]element, len(list))
	for i, value := range list {
		text, _ := json.Marshal(value) // It was decoded from JSON.
		elements[i] = element{text: string(text), value: value}
	}
	slices.SortFunc(elements, func(a, b element) int { return strings.Compare(a.text, b.text) })

	sorted := make([]any, len(elements))
	for i, e := range elements {
		sorted[i] = e.value
	}
	return sorted
}
