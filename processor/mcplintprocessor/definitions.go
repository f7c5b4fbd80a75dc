package mcplintprocessor

import (
	"slices"
	"strings"

	"github.com/mcpotel/mcpotel/internal/base/text"
	"github.com/mcpotel/mcpotel/internal/model/finding"
	"github.com/mcpotel/mcpotel/internal/wire/mcp"
	"github.com/mcpotel/mcpotel/internal/wire/schema"
)

var (
	ruleInputSchema = finding.Define(finding.Rule{
		ID:       "tool.input_schema",
		Severity: finding.Warn,
		Traits:   finding.NamesFirstTool,
		Doc:      "A tool's `inputSchema` lacks `\"type\": \"object\"`, or has a malformed `type`, `properties` or `required`.",
	})
	ruleOutputSchema = finding.Define(finding.Rule{
		ID:       "tool.output_schema",
		Severity: finding.Warn,
		Since:    mcp.Rev2506,
		Until:    mcp.Rev2511,
		Traits:   finding.NamesFirstTool,
		Doc:      "A tool's `outputSchema` lacks `\"type\": \"object\"`.",
	})
	rulePortability = finding.Define(finding.Rule{
		ID:       "tool.portability",
		Severity: finding.Info,
		Traits:   finding.NamesFirstTool,
		Doc:      "A tool is valid, but some clients or models refuse it: an odd or long name, a union at the root of its input, `oneOf`, `allOf`, `not` or `if` anywhere in it, a `$ref`, a choice of types, a boolean for a schema, or an array without `items`.",
	})
)

var jsonTypes = []any{"object", "array", "string", "number", "integer", "boolean", "null"}

// flaw is what is wrong with a definition. Tools with the same kind of flaw make one finding.
type flaw struct {
	rule finding.Rule
	kind string
	// predicate follows the tool's name.
	predicate string
}

func (t *tool) flawed(rule finding.Rule, kind, predicate string) {
	if !slices.ContainsFunc(t.flaws, func(f flaw) bool { return f.rule.ID == rule.ID && f.kind == kind }) {
		t.flaws = append(t.flaws, flaw{rule, kind, predicate})
	}
}

// inspect finds the flaws of a definition, whatever the revision.
func (t *tool) inspect(name string, decoded schema.Object) {
	if name == "" || len(name) > 64 || strings.Trim(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.") != "" {
		t.flawed(rulePortability, "name", "has a name that some model providers refuse; keep to 64 letters, digits, _ and -")
	}
	input, _ := decoded["inputSchema"].(schema.Object)
	if input["type"] != "object" {
		t.flawed(ruleInputSchema, "root", `has no inputSchema with "type": "object", for which some clients drop the whole list`)
	}
	if output, _ := decoded["outputSchema"].(schema.Object); decoded["outputSchema"] != nil && output["type"] != "object" {
		t.flawed(ruleOutputSchema, "root", `has an outputSchema without "type": "object"`)
	}
	for _, union := range []string{"anyOf", "oneOf", "allOf"} {
		if input[union] != nil {
			t.flawed(rulePortability, "union", "has "+union+" at the root of its inputSchema, which some model providers refuse")
		}
	}
	schema.Walk(input, t.inspectPart)
	var fault string
	if t.mirrors, fault = mcp.MirroredParams(input); fault != "" {
		t.flawed(ruleHeaderAnnotation, "", "is dropped by HTTP clients, because its x-mcp-header "+fault)
	}
}

func (t *tool) inspectPart(s any, path []string) {
	note := func(rule finding.Rule, kind, what, harm string) {
		if !slices.ContainsFunc(t.flaws, func(f flaw) bool { return f.kind == kind }) { // spares joining a long path again and again
			t.flawed(rule, kind, "has "+what+" at "+text.Name(strings.Join(append([]string{"inputSchema"}, path...), "."))+harm)
		}
	}
	const invalid, refused = ", so it is no valid JSON Schema", ", which some clients cannot read"
	part, isObject := s.(schema.Object)
	if _, isBoolean := s.(bool); len(path) >= 2 && path[len(path)-2] == "properties" && !isObject {
		if isBoolean {
			note(rulePortability, "boolean", "a boolean for a schema", refused)
		} else {
			note(ruleInputSchema, "property", "something other than a schema", invalid)
		}
	}
	kinds, isList := part["type"].([]any)
	if kind, has := part["type"]; has && !isList {
		kinds = []any{kind}
	}
	// One type or null is how the official SDKs write any optional value.
	if len(kinds) > 2 || len(kinds) == 2 && !slices.Contains(kinds, "null") {
		note(rulePortability, "types", "a choice of types", refused)
	}
	for _, keyword := range []string{"oneOf", "allOf", "not", "if"} {
		if part[keyword] != nil && (len(path) > 0 || !strings.HasSuffix(keyword, "Of")) {
			note(rulePortability, "logic", `"`+keyword+`"`, ", which some model providers refuse")
		}
	}
	for _, kind := range kinds {
		if name, _ := kind.(string); !slices.Contains(jsonTypes, any(name)) {
			note(ruleInputSchema, "type", "an unknown type", invalid)
		} else if name == "array" && part["items"] == nil && part["prefixItems"] == nil {
			note(rulePortability, "items", "an array without items", ", which some model providers refuse")
		}
	}
	if value, has := part["properties"]; has {
		if _, ok := value.(schema.Object); !ok {
			note(ruleInputSchema, "properties", `a "properties" that is no object`, invalid)
		}
	}
	if value, has := part["required"]; has {
		if _, ok := value.([]any); !ok {
			note(ruleInputSchema, "required", `a "required" that is no list`, invalid)
		}
	}
	if ref, ok := part["$ref"].(string); ok && strings.HasPrefix(ref, "#") {
		note(rulePortability, "ref", "a $ref", ", which some clients do not follow")
	} else if ok {
		note(rulePortability, "outer ref", "a $ref to another document", ", which clients must not fetch")
	}
}
