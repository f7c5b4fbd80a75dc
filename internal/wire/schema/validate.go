package schema

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"sync"

	// The MCP Go SDK links this library anyway, and it starts in 0.3 ms. santhosh-tekuri/jsonschema
	// compiles its meta-schemas at start-up, with 70 times the allocations, and every shim would wait for that.
	"github.com/google/jsonschema-go/jsonschema"
)

// The dialects that can be checked.
const (
	draft2020 = "https://json-schema.org/draft/2020-12/schema"
	draft7    = "http://json-schema.org/draft-07/schema#"
)

// maxWork bounds the size of a value, in bytes, times the passes that its schema makes over it.
const maxWork = 4 << 20

// Validator checks values against one schema. A nil Validator accepts all.
type Validator struct {
	resolved *jsonschema.Resolved
	// passes estimates how often validation may read each byte of a value.
	passes int
}

// Compile makes a Validator of a decoded schema. It returns nil for a schema that cannot be checked:
// one that is malformed, or of a dialect other than 2020-12 and draft-07.
func Compile(s any) *Validator {
	root, _ := s.(Object)
	dialect, _ := root["$schema"].(string)
	isDraft7 := strings.Contains(dialect, "draft-07")
	isKnownDialect := dialect == "" || isDraft7 || strings.HasPrefix(dialect, draft2020)
	if root == nil || !isKnownDialect {
		return nil
	}

	u := &unroller{root: root, isDraft7: isDraft7, passes: 1}
	unrolled, ok := u.unroll(root, 0).(Object)
	if !ok {
		return nil
	}
	if isDraft7 {
		unrolled["$schema"] = draft7
	}

	resolved, err := load(unrolled)
	if err != nil {
		return nil
	}
	return &Validator{resolved: resolved, passes: u.passes}
}

// load hands a schema to the library. It gives it no loader, so nothing can be fetched.
func load(s Object) (*jsonschema.Resolved, error) {
	data, err := json.Marshal(s)
	if err != nil {
		return nil, err
	}
	var parsed jsonschema.Schema
	if err := json.Unmarshal(data, &parsed); err != nil {
		return nil, err
	}
	return parsed.Resolve(nil)
}

// Fault says which part of the schema a JSON value breaks, as in `items[].price breaks "type"`.
// It quotes nothing of the value, which may be a secret.
// It returns "" if the value fits, is no JSON, or would cost too much to check.
func (v *Validator) Fault(raw string) string {
	if v == nil || len(raw)*v.passes > maxWork {
		return ""
	}
	var value any
	if json.Unmarshal([]byte(raw), &value) != nil {
		return ""
	}
	if err := v.resolved.Validate(value); err != nil {
		return describe(err)
	}
	return ""
}

// libraryError reads the library's errors, which are only text. They name each enclosing schema, and then the cause:
//
//	validating root: validating /properties/n: type: hunter2 has type "string", want "integer"
var libraryError = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:validating (?P<pointer>[^ ]*): )+(?:` +
		`required: missing properties: \[(?P<missing>.*)\]$|` +
		`(?P<keyword>\w+):|` +
		`unexpected (?P<undeclared>additional properties))?`)
})

// describe words an error of the library without the values that it quotes.
func describe(err error) string {
	match := libraryError().FindStringSubmatch(err.Error())
	if match == nil {
		return "it does not fit"
	}
	group := func(name string) string { return match[libraryError().SubexpIndex(name)] }

	subject := "it"
	if path := valuePath(group("pointer")); path != "" {
		subject = path
	}

	switch keyword := group("keyword"); {
	case group("missing") != "":
		return subject + " lacks " + strings.ReplaceAll(group("missing"), `" "`, `", "`)
	case group("undeclared") != "":
		return subject + " has members that are not declared"
	case slices.Contains(assertionKeywords, keyword) || slices.Contains(schemaKeywords, keyword):
		return subject + ` breaks "` + keyword + `"`
	default:
		return subject + " does not fit"
	}
}

// valuePath turns a JSON pointer into a schema into the place in a value that it describes.
// For example, /properties/parts/items/properties/name is parts[].name.
func valuePath(pointer string) string {
	path := ""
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
