package toolset

import (
	"maps"

	"github.com/mcpotel/mcpotel/internal/base/jsonvalue"
	"github.com/mcpotel/mcpotel/internal/wire/schema"
)

// Definition is the part of a tool that a model or a host acts on, without the members that only state a default.
type Definition schema.Object

// Tools are one server's definitions, by name.
type Tools map[string]Definition

// fields are the members of a Definition, in the order in which their changes are reported.
var fields = []string{"description", "title", "inputSchema", "outputSchema", "annotations", "execution", "icons"}

// defaults has, for the fields that are objects, what the protocol assumes of a member that is left out.
var defaults = map[string]schema.Object{
	"annotations": {
		"readOnlyHint":    false,
		"idempotentHint":  false,
		"destructiveHint": true,
		"openWorldHint":   true,
		"title":           "",
	},
	"execution": {"taskSupport": "forbidden"},
}

// Decode reads a listed tool as it is. It returns nil for what is no JSON object.
func Decode(raw string) schema.Object {
	tool, _ := jsonvalue.Decode(raw).(schema.Object)
	return tool
}

// Define reduces a decoded tool to its Definition.
func Define(tool schema.Object) Definition {
	definition := Definition{}
	for _, field := range fields {
		value := tool[field]
		if field == "inputSchema" || field == "outputSchema" {
			// A schema that has only defaults is kept, as {}. One that was listed empty is not.
			if !isEmpty(value) {
				definition[field] = schema.Normal(value)
			}
			continue
		}
		if value := withoutDefaults(value, defaults[field]); !isEmpty(value) {
			definition[field] = value
		}
	}
	return definition
}

// withoutDefaults returns a copy of an object without the members that are null or have their default value.
// It returns any other value as it is.
func withoutDefaults(v any, defaultValues schema.Object) any {
	members, isObject := v.(schema.Object)
	if !isObject {
		return v
	}
	members = maps.Clone(members)
	maps.DeleteFunc(members, func(name string, value any) bool {
		return value == nil || value == defaultValues[name]
	})
	return members
}

// isEmpty reports whether a value says no more than leaving it out would.
func isEmpty(v any) bool {
	switch v := v.(type) {
	case nil:
		return true
	case string:
		return v == ""
	case schema.Object:
		return len(v) == 0
	case []any:
		return len(v) == 0
	default:
		return false
	}
}
