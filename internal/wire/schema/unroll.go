package schema

// This file rewrites a peer's schema into one that is safe to give to a validator.
//
// Neither google/jsonschema-go nor santhosh-tekuri/jsonschema has a limit on work, or a way to be interrupted.
// In both, n definitions that each refer twice to the next take 2^n steps, and 2 KB of "a{1000}" in a
// pattern take 75 MB or more. In the first, {"$ref":"#"} overflows the stack, which kills the process.
//
// So each $ref is replaced by what it names, until a budget is spent. What lies beyond the budget, and any
// keyword that is costly or unreliable, is dropped. The result is a finite tree whose cost is known:
//
//	{"type":"array","items":{"$ref":"#"}}
//
// becomes
//
//	{"type":"array","items":{"allOf":[{"type":"array","items":{"allOf":[ ... true ... ]}}]}}
//
// The new schema must accept every value that the old one does. Dropping a constraint usually keeps that
// promise, but under a keyword such as "not" it would do the opposite. Such a keyword is then dropped too.

import (
	"encoding/json"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// The budget of an unrolled schema.
const (
	maxNodes = 2000
	maxDepth = 40
	maxBytes = 1 << 20
)

// assertionBytesPerPass is how much of an assertion, such as a long enum, counts as one more pass over the value.
const assertionBytesPerPass = 1024

var (
	// assertionKeywords constrain a value and hold no subschema.
	assertionKeywords = []string{
		"type", "enum", "const", "required", "dependentRequired", "pattern", "minLength", "maxLength",
		"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum",
		"minItems", "maxItems", "minContains", "maxContains", "minProperties", "maxProperties",
	}
	// unreliableKeywords are those that floats get wrong (0.07 is no multiple of 0.01), or that validators differ on.
	unreliableKeywords = []string{"multipleOf", "uniqueItems", "format", "$dynamicRef"}
)

// unroller rewrites one schema, and counts what the result costs.
type unroller struct {
	root     Object
	isDraft7 bool

	// nodes and bytes are what has been spent of the budget.
	nodes, bytes int
	// passes estimates how often validation may read each byte of a value.
	passes int
	// dropped counts the constraints that were left out.
	dropped int
}

// unroll returns a copy of s without references.
func (u *unroller) unroll(s any, depth int) any {
	object, ok := s.(Object)
	if !ok {
		return s
	}

	u.nodes++
	overBudget := u.nodes > maxNodes || u.bytes > maxBytes || depth > maxDepth
	// An inner $id changes what the references below it mean.
	_, hasID := object["$id"]
	if overBudget || (hasID && depth > 0) {
		return u.dropSchema()
	}

	ref, hasRef := object["$ref"].(string)
	if hasRef && u.isDraft7 {
		object = nil // Draft-07 ignores what stands beside a reference.
	}

	droppedBefore := u.dropped
	unrolled, loosened := u.unrollChildren(u.checkablePart(object), depth)
	if hasRef {
		addToAllOf(unrolled, u.unroll(u.resolve(ref), depth+1))
	}

	dropNegations(unrolled, loosened)
	if u.dropped > droppedBefore {
		// What was dropped may have been what evaluated a member.
		delete(unrolled, "unevaluatedProperties")
		delete(unrolled, "unevaluatedItems")
	}
	return unrolled
}

// dropSchema returns the schema that accepts anything, to stand for one that is left out.
func (u *unroller) dropSchema() any {
	u.dropped++
	return true
}

// checkablePart returns the keywords of a schema that will be checked.
func (u *unroller) checkablePart(s Object) Object {
	kept := Object{}
	for _, keyword := range sortedKeys(s) {
		value := s[keyword]
		switch {
		case slices.Contains(unreliableKeywords, keyword) || !u.admitPatterns(keyword, value):
			u.dropped++
		case slices.Contains(assertionKeywords, keyword):
			data, _ := json.Marshal(value) // It was decoded from JSON.
			u.bytes += len(data)
			u.passes += len(data) / assertionBytesPerPass
			kept[keyword] = value
		case keyword == "$defs" || keyword == "definitions":
			// These are copied to where they are used.
		case slices.Contains(mapKeywords, keyword) || slices.Contains(schemaKeywords, keyword):
			kept[keyword] = value
		}
	}

	// Without its patterns, the members that they match would count as additional.
	if s["patternProperties"] != nil && kept["patternProperties"] == nil {
		delete(kept, "additionalProperties")
	}
	// nullable is OpenAPI's, and many validators honour it.
	if kind, ok := kept["type"].(string); ok && s["nullable"] == true {
		kept["type"] = []any{kind, "null"}
	}
	return kept
}

// unrollChildren unrolls the subschemas of s. loosened has the keywords under which a constraint was dropped.
func (u *unroller) unrollChildren(s Object, depth int) (unrolled Object, loosened map[string]bool) {
	loosened = map[string]bool{}
	unrolled = mapChildren(s, func(child any, steps ...string) any {
		keyword := steps[0]
		u.bytes += len(steps[len(steps)-1])
		// These three divide a value among their subschemas. Any other may read the same bytes again.
		if keyword != "properties" && keyword != "items" && keyword != "additionalProperties" {
			u.passes++
		}

		droppedBefore := u.dropped
		child = u.unroll(child, depth+1)
		if u.dropped > droppedBefore {
			loosened[keyword] = true
		}
		return child
	})
	return unrolled, loosened
}

// dropNegations removes the keywords of s under which a loosened subschema could make a good value fail.
func dropNegations(s Object, loosened map[string]bool) {
	if loosened["not"] {
		delete(s, "not")
	}
	if loosened["oneOf"] {
		// Several branches may match now, but at least one still must.
		addToAllOf(s, Object{"anyOf": s["oneOf"]})
		delete(s, "oneOf")
	}
	if loosened["if"] {
		delete(s, "if")
		delete(s, "then")
		delete(s, "else")
	}
	if loosened["contains"] {
		delete(s, "maxContains")
	}
}

func addToAllOf(s Object, subschema any) {
	allOf, _ := s["allOf"].([]any)
	s["allOf"] = append(allOf, subschema)
}

// resolve returns what a reference names, if it is a JSON pointer within the schema. Any other is dropped.
func (u *unroller) resolve(ref string) any {
	pointer, err := url.PathUnescape(ref)
	steps := strings.Split(pointer, "/")
	if err != nil || steps[0] != "#" {
		return u.dropSchema()
	}
	if len(steps) == 1 {
		// The root's own $id changes nothing, but unroll would take it for an inner one.
		root := maps.Clone(u.root)
		delete(root, "$id")
		return root
	}

	var target any = u.root
	for _, step := range steps[1:] {
		target = descend(target, step)
	}
	if target == nil {
		return u.dropSchema()
	}
	return target
}

// descend takes one step of a JSON pointer. It returns nil if that leads nowhere.
func descend(parent any, step string) any {
	switch parent := parent.(type) {
	case Object:
		return parent[strings.NewReplacer("~1", "/", "~0", "~").Replace(step)]
	case []any:
		if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(parent) {
			return parent[i]
		}
	}
	return nil
}
