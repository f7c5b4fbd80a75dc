package schema

import (
	"encoding/json"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"
)

const (
	// A schema is unrolled to this many nodes, this depth and this much text. What lies beyond accepts anything.
	maxNodes, maxDepth, maxText = 2000, 40, 1 << 20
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
	// loosened says that a constraint was left out, and negates that this could make a good value fail.
	loosened, negates bool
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
	if unrolled == nil || u.loosened && u.negates {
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
		u.loosened = true
		return true
	}
	ref, refers := object["$ref"].(string)
	if refers && u.draft7 {
		object = nil // it ignores what stands beside a reference
	}
	kept := Object{}
	for keyword, value := range object {
		if u.keeps(keyword, value) {
			kept[keyword] = value
		}
	}
	if kind, ok := kept["type"].(string); ok && object["nullable"] == true { // OpenAPI's, which many validators honour
		kept["type"] = []any{kind, "null"}
	}
	kept = mapChildren(kept, func(child any, steps ...string) any {
		if u.text += len(steps[len(steps)-1]); steps[0] != "properties" && steps[0] != "items" && steps[0] != "additionalProperties" {
			u.ways++
		}
		return u.unroll(child, depth+1)
	})
	if refers {
		all, _ := kept["allOf"].([]any)
		kept["allOf"] = append(all, u.unroll(u.resolve(ref), depth+1))
	}
	return kept
}

var (
	assertions = strings.Fields("type enum const required dependentRequired pattern minLength maxLength minimum maximum exclusiveMinimum exclusiveMaximum " +
		"minItems maxItems uniqueItems minContains maxContains minProperties maxProperties")
	negating = strings.Fields("not oneOf if maxContains unevaluatedItems unevaluatedProperties")
)

func (u *unroller) keeps(keyword string, value any) bool {
	u.negates = u.negates || slices.Contains(negating, keyword)
	switch {
	// Floats make multipleOf unreliable.
	case keyword == "multipleOf", keyword == "$dynamicRef", keyword == "pattern" && !isPortable(value):
		u.loosened = true
	case slices.Contains(assertions, keyword):
		data, _ := json.Marshal(value) // it was decoded from JSON
		u.text, u.ways = u.text+len(data), u.ways+len(data)/1024
		return true
	case keyword != "$defs" && keyword != "definitions":
		return slices.Contains(named, keyword) || slices.Contains(plain, keyword)
	}
	return false
}

// isPortable reports whether Go reads a pattern as JavaScript does, and quickly.
func isPortable(value any) bool {
	pattern, _ := value.(string)
	if len(pattern) > 512 || strings.Contains(pattern, `\s`) {
		return false
	}
	_, err := regexp.Compile(pattern)
	return err == nil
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
		u.loosened = true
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
