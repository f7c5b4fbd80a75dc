package mcplintprocessor

// These checks are of a tool's definition by itself. They run once for each definition, in any revision, and leave
// flaws on the tool. reportFlaws turns those into findings for each client that is given the tool.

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
		Doc: "A tool's `inputSchema` lacks `\"type\": \"object\"`, or has a malformed `type`, `properties` or " +
			"`required`.",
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
		Doc: "A tool is valid, but some clients or models refuse it: an odd or long name, a union at the root " +
			"of its input, `oneOf`, `allOf`, `not` or `if` anywhere in it, a `$ref`, a choice of types, a " +
			"boolean for a schema, or an array without `items`.",
	})
	ruleHeaderAnnotation = finding.Define(finding.Rule{
		ID:       "tool.header_annotation",
		Severity: finding.Warn,
		Since:    mcp.Modern,
		Traits:   finding.NamesFirstTool,
		Doc: "An `x-mcp-header` is no HTTP token, is there twice, or marks what cannot be mirrored. On stdio " +
			"it is `info`.",
	})
)

// flaw is something wrong with a definition.
type flaw struct {
	rule finding.Rule
	// kind names the flaw within its rule. All the tools with one kind of flaw make one finding.
	kind string
	// predicate is the finding's sentence after the tool's name.
	predicate string
}

// The ends of sentences that many flaws share.
const (
	soInvalid         = ", so it is no valid JSON Schema"
	clientsCannotRead = ", which some clients cannot read"
	providersRefuse   = ", which some model providers refuse"
)

func reportFlaws(p *pass, t *tool) {
	for _, f := range t.flaws {
		// Only HTTP clients act on x-mcp-header.
		if f.rule.ID == ruleHeaderAnnotation.ID && !p.overHTTP {
			f.rule = f.rule.Mild()
		}
		p.reportFault(fault{rule: f.rule, key: f.kind, firstTool: t.name}, "%s %s", t.name, f.predicate)
	}
}

// findFlaws runs the checks of a definition.
func (t *tool) findFlaws(decoded schema.Object) {
	input, _ := decoded["inputSchema"].(schema.Object)
	t.checkName()
	t.checkRootTypes(input)
	t.checkRootUnion(input)
	schema.Walk(input, func(s any, path []string) {
		part := schemaPart{tool: t, path: path}
		part.keywords, _ = s.(schema.Object)
		part.checkProperty(s)
		part.checkTypeChoice()
		part.checkLogic()
		part.checkTypes()
		part.checkShapes()
		part.checkRef()
	})
	t.checkHeaderAnnotations(input)
}

// addFlaw keeps the first flaw of each kind.
func (t *tool) addFlaw(rule finding.Rule, kind, predicate string) {
	if !t.hasFlaw(rule, kind) {
		t.flaws = append(t.flaws, flaw{rule: rule, kind: kind, predicate: predicate})
	}
}

func (t *tool) hasFlaw(rule finding.Rule, kind string) bool {
	return slices.ContainsFunc(t.flaws, func(f flaw) bool { return f.rule.ID == rule.ID && f.kind == kind })
}

// checkName catches a name that is empty, long, or has an odd character.
//
//	{"name":"read file"}
func (t *tool) checkName() {
	const (
		maxLength = 64
		allowed   = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-."
	)
	hasOddCharacter := strings.Trim(t.name, allowed) != ""
	if t.name == "" || len(t.name) > maxLength || hasOddCharacter {
		t.addFlaw(rulePortability, "name",
			"has a name that some model providers refuse; keep to 64 letters, digits, _ and -")
	}
}

// checkRootTypes catches arguments or output that are not declared to be an object.
//
//	{"inputSchema":{},"outputSchema":{"type":"array"}}
func (t *tool) checkRootTypes(input schema.Object) {
	if input["type"] != "object" {
		t.addFlaw(ruleInputSchema, "root",
			`has no inputSchema with "type": "object", for which some clients drop the whole list`)
	}
	if output, _ := t.outputSchema.(schema.Object); t.outputSchema != nil && output["type"] != "object" {
		t.addFlaw(ruleOutputSchema, "root", `has an outputSchema without "type": "object"`)
	}
}

// checkRootUnion catches arguments that are a union.
//
//	{"inputSchema":{"type":"object","anyOf":[{"required":["id"]},{"required":["name"]}]}}
func (t *tool) checkRootUnion(input schema.Object) {
	for _, keyword := range []string{"anyOf", "oneOf", "allOf"} {
		if input[keyword] != nil {
			t.addFlaw(rulePortability, "union", "has "+keyword+" at the root of its inputSchema"+providersRefuse)
		}
	}
}

// checkHeaderAnnotations catches an x-mcp-header that cannot be followed. It keeps sound ones for checkMirrors.
//
//	{"properties":{"region":{"type":"string","x-mcp-header":"My Region"}}}
func (t *tool) checkHeaderAnnotations(input schema.Object) {
	params, problem := mcp.MirroredParams(input)
	if problem != "" {
		t.addFlaw(ruleHeaderAnnotation, "", "is dropped by HTTP clients, because its x-mcp-header "+problem)
	}
	t.mirroredParams = params
}

// schemaPart is a tool's inputSchema, or one of the schemas within it.
type schemaPart struct {
	tool *tool
	path []string
	// keywords is nil if the part is no object.
	keywords schema.Object
}

// addFlaw words a flaw as "has WHAT at PATH", followed by the harm.
func (s schemaPart) addFlaw(rule finding.Rule, kind, what, harm string) {
	// This is asked first, so that a deep schema does not have its long paths joined again and again.
	if s.tool.hasFlaw(rule, kind) {
		return
	}
	path := strings.Join(append([]string{"inputSchema"}, s.path...), ".")
	s.tool.addFlaw(rule, kind, "has "+what+" at "+text.Name(path)+harm)
}

// checkProperty catches a property whose schema is no object.
//
//	{"properties":{"anything":true,"city":"string"}}
func (s schemaPart) checkProperty(value any) {
	isProperty := len(s.path) >= 2 && s.path[len(s.path)-2] == "properties"
	if !isProperty {
		return
	}
	switch value.(type) {
	case schema.Object:
	case bool:
		s.addFlaw(rulePortability, "boolean", "a boolean for a schema", clientsCannotRead)
	default:
		s.addFlaw(ruleInputSchema, "property", "something other than a schema", soInvalid)
	}
}

// types returns the value of "type" as a list.
func (s schemaPart) types() []any {
	value, has := s.keywords["type"]
	if !has {
		return nil
	}
	if list, isList := value.([]any); isList {
		return list
	}
	return []any{value}
}

// checkTypeChoice catches a choice of types. It spares a type or null, the official SDKs' way to say optional.
//
//	{"type":["string","number"]}
func (s schemaPart) checkTypeChoice() {
	types := s.types()
	isOptional := len(types) == 2 && slices.Contains(types, "null")
	if len(types) > 1 && !isOptional {
		s.addFlaw(rulePortability, "types", "a choice of types", clientsCannotRead)
	}
}

// checkLogic catches the keywords of logic, other than anyOf.
//
//	{"not":{"const":""}}
func (s schemaPart) checkLogic() {
	keywords := []string{"oneOf", "allOf", "not", "if"}
	if len(s.path) == 0 {
		keywords = []string{"not", "if"} // checkRootUnion has the others.
	}
	for _, keyword := range keywords {
		if s.keywords[keyword] != nil {
			s.addFlaw(rulePortability, "logic", `"`+keyword+`"`, providersRefuse)
		}
	}
}

// checkTypes catches a type that JSON Schema does not have, and an array that does not say of what.
//
//	{"type":"int"}
//	{"type":"array"}
func (s schemaPart) checkTypes() {
	for _, name := range s.types() {
		switch name {
		case "object", "string", "number", "integer", "boolean", "null":
		case "array":
			if s.keywords["items"] == nil && s.keywords["prefixItems"] == nil {
				s.addFlaw(rulePortability, "items", "an array without items", providersRefuse)
			}
		default:
			s.addFlaw(ruleInputSchema, "type", "an unknown type", soInvalid)
		}
	}
}

// checkShapes catches a "properties" or a "required" of the wrong shape.
//
//	{"type":"string","required":true}
func (s schemaPart) checkShapes() {
	if value, has := s.keywords["properties"]; has {
		if _, isObject := value.(schema.Object); !isObject {
			s.addFlaw(ruleInputSchema, "properties", `a "properties" that is no object`, soInvalid)
		}
	}
	if value, has := s.keywords["required"]; has {
		if _, isList := value.([]any); !isList {
			s.addFlaw(ruleInputSchema, "required", `a "required" that is no list`, soInvalid)
		}
	}
}

// checkRef catches a reference.
//
//	{"$ref":"#/$defs/address"}
func (s schemaPart) checkRef() {
	ref, hasRef := s.keywords["$ref"].(string)
	switch {
	case strings.HasPrefix(ref, "#"):
		s.addFlaw(rulePortability, "ref", "a $ref", ", which some clients do not follow")
	case hasRef:
		s.addFlaw(rulePortability, "outer ref", "a $ref to another document", ", which clients must not fetch")
	}
}
