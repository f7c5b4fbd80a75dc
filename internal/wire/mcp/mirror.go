package mcp

// From revision 2026-07-28, an HTTP request mirrors parts of its body in headers, so that a gateway can route it
// without parsing JSON. Mcp-Name repeats the name of what is asked for. And a tool may annotate an argument in its
// input schema, which is then repeated too:
//
//	{"properties": {"region": {"type": "string", "x-mcp-header": "Region"}}}
//
// makes a call with {"region": "eu"} carry the header Mcp-Param-Region: eu.

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"golang.org/x/net/http/httpguts"

	"github.com/mcpotel/mcpotel/internal/base/text"
	"github.com/mcpotel/mcpotel/internal/wire/schema"
)

// maxMirroredParams is how many annotations of one schema are read.
const maxMirroredParams = 256

// MirroredName is the value that Mcp-Name repeats. It does not exist if the method has no such header.
func MirroredName(method string, params gjson.Result) gjson.Result {
	switch method {
	case CallTool, GetPrompt:
		return params.Get("name")
	case ReadResource:
		return params.Get("uri")
	case TaskGet, TaskUpdate, TaskCancel:
		return params.Get("taskId")
	default:
		return gjson.Result{}
	}
}

// MirroredParam is an argument of a tool that goes into a header too.
type MirroredParam struct {
	// Header is the name after Mcp-Param-.
	Header string
	// path is the names that lead to the argument.
	path []string
}

// In returns the argument's value in the arguments of a call.
func (p *MirroredParam) In(arguments gjson.Result) gjson.Result {
	value := arguments
	for _, name := range p.path {
		value = value.Get(gjson.Escape(name))
	}
	return value
}

// MirroredParams finds the annotated arguments in a decoded input schema. If an annotation is not allowed, it returns
// none, and the first fault as the rest of a sentence about the annotation: "at properties.a repeats another".
func MirroredParams(root any) (params []MirroredParam, fault string) {
	schema.Walk(root, func(subschema any, schemaPath []string) {
		object, _ := subschema.(schema.Object)
		annotation, isAnnotated := object["x-mcp-header"]
		if !isAnnotated || fault != "" || len(params) == maxMirroredParams {
			return
		}

		header, _ := annotation.(string)
		param := MirroredParam{Header: header, path: argumentPath(schemaPath)}
		fault = param.fault(object, schemaPath, params)
		params = append(params, param)
	})

	if fault != "" {
		return nil, fault
	}
	return params, ""
}

// argumentPath turns the path properties.a.properties.b in a schema into a.b.
// It is nil for a path that goes through any other keyword.
func argumentPath(schemaPath []string) []string {
	var path []string
	for pair := range slices.Chunk(schemaPath, 2) {
		if pair[0] != "properties" {
			return nil
		}
		path = append(path, pair[1])
	}
	return path
}

// fault says what is wrong with the annotation that p was made from, or is "".
func (p *MirroredParam) fault(annotated schema.Object, schemaPath []string, earlier []MirroredParam) string {
	where := text.Name(strings.Join(schemaPath, "."))
	hasSameHeader := func(other MirroredParam) bool { return strings.EqualFold(other.Header, p.Header) }

	switch {
	case !httpguts.ValidHeaderFieldName(p.Header):
		return "at " + where + " is no HTTP token"
	case len(p.path) == 0:
		return "at " + cmp.Or(where, "the root") + " is not reached through properties alone"
	case !canMirror(annotated["type"]):
		return "at " + where + " marks no string, integer or boolean"
	case slices.ContainsFunc(earlier, hasSameHeader):
		return "at " + where + " repeats another"
	default:
		return ""
	}
}

// canMirror reports whether the "type" of a schema is string, integer or boolean, alone or together with null.
func canMirror(schemaType any) bool {
	if types, isList := schemaType.([]any); isList && len(types) == 2 {
		switch {
		case types[0] == "null":
			schemaType = types[1]
		case types[1] == "null":
			schemaType = types[0]
		}
	}
	return schemaType == "string" || schemaType == "integer" || schemaType == "boolean"
}
