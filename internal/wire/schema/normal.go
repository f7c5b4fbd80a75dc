package schema

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	"github.com/mcpotel/mcpotel/internal/base/secret"
)

const dialect = "https://json-schema.org/draft/2020-12/schema"

// defaults are the values that mean the same as leaving the keyword out.
var defaults = Object{
	"$schema": dialect, "title": "", "description": "", "required": []any{}, "properties": Object{}, "$defs": Object{}, "definitions": Object{},
	"additionalProperties": true, "items": true, "minLength": json.Number("0"), "minItems": json.Number("0"), "minProperties": json.Number("0"),
	"uniqueItems": false, "deprecated": false, "readOnly": false, "writeOnly": false,
}

// Normal returns the schema without what spells out a default, and with its sets in order.
func Normal(s any) any {
	object, ok := s.(Object)
	if !ok {
		return s
	}
	object = mapChildren(object, func(child any, _ ...string) any { return Normal(child) })
	for keyword, value := range object {
		switch list, isList := value.([]any); {
		case keyword == "type" && len(list) == 1:
			object[keyword] = list[0]
		// A list that was scrubbed after it was sorted must keep its order.
		case isList && (keyword == "type" || keyword == "required" || keyword == "enum") && !slices.ContainsFunc(list, isMasked):
			object[keyword] = sorted(list)
		case (keyword == "additionalProperties" || keyword == "items") && reflect.DeepEqual(value, Object{}):
			object[keyword] = true
		}
		if usual, has := defaults[keyword]; has && (value == nil || reflect.DeepEqual(object[keyword], usual)) {
			delete(object, keyword)
		}
	}
	return object
}

func isMasked(v any) bool {
	s, _ := v.(string)
	return strings.Contains(s, secret.Mask)
}

func sorted(list []any) []any {
	type spelled struct {
		text  string
		value any
	}
	all := make([]spelled, len(list))
	for i, value := range list {
		text, _ := json.Marshal(value) // it was decoded from JSON
		all[i] = spelled{string(text), value}
	}
	slices.SortFunc(all, func(a, b spelled) int { return strings.Compare(a.text, b.text) })
	out := make([]any, len(all))
	for i := range all {
		out[i] = all[i].value
	}
	return out
}
