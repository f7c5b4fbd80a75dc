package schema

import (
	"encoding/json"
	"maps"
	"net/url"
	"regexp"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"
)

const (
	// A schema is unrolled to this many nodes, this depth and this much text. What lies beyond accepts anything.
	maxNodes, maxDepth, maxText = 2000, 40, 1 << 20
	// maxSteps bounds one pattern.
	maxSteps = 1000
	// maxWork bounds a value's bytes, times the ways in which the schema looks at them.
	maxWork = 4 << 20
)

// Validator checks values. A nil Validator accepts all.
type Validator struct {
	resolved *jsonschema.Resolved
	ways     int
}

// unroller replaces references by what they name, since the library would follow a circle for ever.
type unroller struct {
	root              Object
	draft7            bool
	nodes, text, ways int
	// loosened counts the constraints that were left out.
	loosened int
}

// Compile returns nil for a schema that cannot be checked safely.
func Compile(s any) *Validator {
	root, _ := s.(Object)
	version, _ := root["$schema"].(string)
	u := &unroller{root: root, draft7: strings.Contains(version, "draft-07"), ways: 1}
	if root == nil || version != "" && !u.draft7 && !strings.HasPrefix(version, dialect) {
		return nil
	}
	unrolled, _ := u.unroll(root, 0).(Object)
	if unrolled == nil {
		return nil
	}
	if u.draft7 {
		unrolled["$schema"] = "http://json-schema.org/draft-07/schema#"
	}
	var parsed jsonschema.Schema
	if data, err := json.Marshal(unrolled); err != nil || json.Unmarshal(data, &parsed) != nil {
		return nil
	}
	resolved, err := parsed.Resolve(nil)
	if err != nil {
		return nil
	}
	return &Validator{resolved, u.ways}
}

func (u *unroller) unroll(s any, depth int) any {
	object, ok := s.(Object)
	if !ok {
		return s
	}
	_, rebased := object["$id"]
	if u.nodes++; u.nodes > maxNodes || u.text > maxText || depth > maxDepth || rebased && depth > 0 {
		u.loosened++
		return true
	}
	ref, refers := object["$ref"].(string)
	if refers && u.draft7 {
		object = nil // it ignores what stands beside a reference
	}
	kept, atStart, loose := Object{}, u.loosened, map[string]bool{}
	for _, keyword := range slices.Sorted(maps.Keys(object)) {
		if u.keeps(keyword, object[keyword]) {
			kept[keyword] = object[keyword]
		}
	}
	if object["patternProperties"] != nil && kept["patternProperties"] == nil {
		delete(kept, "additionalProperties")
	}
	if kind, ok := kept["type"].(string); ok && object["nullable"] == true { // OpenAPI's, which many validators honour
		kept["type"] = []any{kind, "null"}
	}
	kept = mapChildren(kept, func(child any, steps ...string) any {
		if u.text += len(steps[len(steps)-1]); steps[0] != "properties" && steps[0] != "items" && steps[0] != "additionalProperties" {
			u.ways++
		}
		before := u.loosened
		child = u.unroll(child, depth+1)
		loose[steps[0]] = loose[steps[0]] || u.loosened > before
		return child
	})
	all, _ := kept["allOf"].([]any)
	if refers {
		all = append(all, u.unroll(u.resolve(ref), depth+1))
	}
	// Under these keywords, a constraint that was left out could make a good value fail.
	if loose["oneOf"] {
		all = append(all, Object{"anyOf": kept["oneOf"]})
	}
	loose["unevaluatedProperties"], loose["unevaluatedItems"], loose["maxContains"] = u.loosened > atStart, u.loosened > atStart, loose["contains"]
	loose["then"], loose["else"] = loose["if"], loose["if"]
	maps.DeleteFunc(kept, func(keyword string, _ any) bool { return loose[keyword] && slices.Contains(negating, keyword) })
	if len(all) > 0 {
		kept["allOf"] = all
	}
	return kept
}

var (
	assertions = strings.Fields("type enum const required dependentRequired pattern minLength maxLength minimum maximum exclusiveMinimum exclusiveMaximum " +
		"minItems maxItems minContains maxContains minProperties maxProperties")
	negating = strings.Fields("not oneOf if then else maxContains unevaluatedItems unevaluatedProperties")
	// unreliable are those that floats get wrong, or that validators differ on.
	unreliable = strings.Fields("multipleOf uniqueItems format $dynamicRef")
)

func (u *unroller) keeps(keyword string, value any) bool {
	pattern, _ := value.(string)
	patterns, _ := value.(Object)
	switch {
	case slices.Contains(unreliable, keyword), keyword == "pattern" && !u.affords(pattern),
		keyword == "patternProperties" && slices.ContainsFunc(slices.Sorted(maps.Keys(patterns)), func(p string) bool { return !u.affords(p) }):
		u.loosened++
	case slices.Contains(assertions, keyword):
		data, _ := json.Marshal(value) // it was decoded from JSON
		u.text, u.ways = u.text+len(data), u.ways+len(data)/1024
		return true
	case keyword != "$defs" && keyword != "definitions":
		return slices.Contains(named, keyword) || slices.Contains(plain, keyword)
	}
	return false
}

// affords reports whether Go reads a pattern as JavaScript does, and counts what it costs.
func (u *unroller) affords(pattern string) bool {
	if len(pattern) > 512 || strings.Contains(pattern, `\s`) || u.text > maxText {
		return false
	}
	parsed, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return false
	}
	steps := stepsOf(parsed)
	if steps <= maxSteps {
		u.text, u.ways = u.text+64*steps, u.ways+steps/8
	}
	return steps <= maxSteps
}

// stepsOf is about the size of a pattern's program, in which each repeat is written out.
func stepsOf(re *syntax.Regexp) int {
	steps := 1 + len(re.Rune)/2
	for _, sub := range re.Sub {
		steps += stepsOf(sub)
	}
	if re.Op == syntax.OpRepeat {
		steps *= max(re.Min, re.Max, 1)
	}
	return min(steps, maxSteps+1)
}

// resolve follows a pointer within the schema. Any other reference accepts anything.
func (u *unroller) resolve(ref string) any {
	pointer, err := url.PathUnescape(ref)
	steps := strings.Split(pointer, "/")
	var at any
	if err == nil && steps[0] == "#" {
		at = u.root
	}
	for _, step := range steps[1:] {
		object, _ := at.(Object)
		list, _ := at.([]any)
		at = object[strings.NewReplacer("~1", "/", "~0", "~").Replace(step)]
		if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(list) {
			at = list[i]
		}
	}
	if at == nil {
		u.loosened++
		return true
	}
	if object, ok := at.(Object); ok && len(steps) == 1 {
		object = maps.Clone(object)
		delete(object, "$id")
		return object
	}
	return at
}

var complaint = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:validating ([^ ]*): )+(?:(required): missing properties: \[(.*)\]$|(\w+):|unexpected (additional properties))?`)
})

// Fault says which part of the schema a value breaks, or returns "". It quotes nothing of the value.
func (v *Validator) Fault(raw string) string {
	var value any
	if v == nil || len(raw)*v.ways > maxWork || json.Unmarshal([]byte(raw), &value) != nil {
		return ""
	}
	err := v.resolved.Validate(value)
	if err == nil {
		return ""
	}
	parts := complaint().FindStringSubmatch(err.Error())
	if parts == nil {
		return "it does not fit"
	}
	where := "it"
	if path := dataPath(parts[1]); path != "" {
		where = path
	}
	switch {
	case parts[2] != "":
		return where + " lacks " + strings.ReplaceAll(parts[3], `" "`, `", "`)
	case parts[5] != "":
		return where + " has members that are not declared"
	case slices.Contains(assertions, parts[4]) || slices.Contains(plain, parts[4]):
		return where + ` breaks "` + parts[4] + `"`
	default:
		return where + " does not fit"
	}
}

// dataPath turns a place in the schema into the place in a value that it describes.
func dataPath(pointer string) (path string) {
	steps := strings.Split(pointer, "/")
	for i := 1; i < len(steps); i++ {
		switch {
		case steps[i] == "properties" && i+1 < len(steps):
			i++
			path += "." + steps[i]
		case steps[i] == "items" || steps[i] == "prefixItems":
			path += "[]"
		case steps[i] == "additionalProperties":
			path += ".*"
		}
	}
	return strings.TrimPrefix(path, ".")
}
