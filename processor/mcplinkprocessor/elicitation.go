package mcplinkprocessor

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/base/ids"
	"github.com/mcpotel/mcpotel/internal/base/jsonvalue"
	"github.com/mcpotel/mcpotel/internal/base/secret"
	"github.com/mcpotel/mcpotel/internal/base/text"
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/spans"
	"github.com/mcpotel/mcpotel/internal/wire/mcp"
	"github.com/mcpotel/mcpotel/internal/wire/schema"
)

const (
	formMode = "form"
	urlMode  = "url"
	accept   = "accept"

	// Fields and schemas past these limits are not described or checked.
	maxFields     = 100
	maxSchemaSize = 16 << 10
)

// modes are the ways in which a client said that it can be asked.
type modes struct{ known, form, url bool }

func readModes(capabilities gjson.Result) modes {
	declared := capabilities.Get("elicitation")
	m := modes{known: capabilities.IsObject(), form: declared.Get(formMode).IsObject(), url: declared.Get(urlMode).IsObject()}
	m.form = m.form || declared.IsObject() && !m.url // an empty object means forms
	return m
}

func (m modes) has(mode string) bool {
	return (mode == formMode && m.form) || (mode == urlMode && m.url)
}

// modesFor prefers the request's own capabilities, which from 2026-07-28 can differ on each.
func (s *session) modesFor(c *message) modes {
	if own := readModes(c.params().Get("_meta." + mcp.MetaClientCapabilities)); own.known {
		return own
	}
	return s.declaredTo(c.Span)
}

func (s *session) declaredTo(span ptrace.Span) modes {
	declared, _ := s.modes.Get(spans.Int(span.Attributes(), attr.Peer))
	return declared
}

// elicitation is a question to the user.
type elicitation struct {
	mode, message, url string
	// id is the digest of the elicitationId.
	id     string
	fields []field
}

type field struct {
	name, kind string
	required   bool
	// schema is the field's JSON Schema, or "" if it cannot be checked safely.
	schema string
	secret bool
}

func readElicitation(params gjson.Result) *elicitation {
	e := &elicitation{
		mode:    cmp.Or(text.Name(params.Get("mode").Str), formMode),
		message: text.Excerpt(params.Get("message").Str),
		url:     text.Clip(params.Get("url").Str, 8<<10),
	}
	if id := params.Get("elicitationId"); id.Exists() {
		e.id = ids.Short(id.Str)
	}
	required, properties := params.Get("requestedSchema.required").Array(), params.Get("requestedSchema.properties")
	for name, schema := range properties.All() {
		if len(e.fields) == maxFields {
			break
		}
		f := field{name: strings.Clone(name.Str), kind: text.Name(schema.Get("type").String()), secret: isSecretField(name.Str, schema)}
		f.required = slices.ContainsFunc(required, func(r gjson.Result) bool { return r.Str == f.name })
		// A reference could be circular, or point at the network.
		if len(schema.Raw) <= maxSchemaSize && !strings.Contains(schema.Raw, `"$`) && !strings.Contains(schema.Raw, `\u0024`) {
			f.schema = strings.Clone(schema.Raw)
		}
		e.fields = append(e.fields, f)
	}
	// The message speaks for a form's only field, which is often called just "value".
	if len(e.fields) == 1 && takesText(gjson.Parse(e.fields[0].schema)) && asksForSecret(e.message) {
		e.fields[0].secret = true
	}
	return e
}

func (e *elicitation) names(pick func(field) bool) (names []string) {
	for _, f := range e.fields {
		if pick(f) {
			names = append(names, text.Name(f.name))
		}
	}
	return names
}

func (e *elicitation) secretFields() []string {
	return e.names(func(f field) bool { return f.secret })
}

func (e *elicitation) describe(m pcommon.Map) {
	m.PutStr(attr.ElicitationMode, e.mode)
	m.PutStr(attr.ElicitationMessage, e.message)
	var kinds []string
	for _, f := range e.fields {
		kinds = append(kinds, f.kind)
	}
	spans.PutStrings(m, attr.ElicitationFields, e.names(func(field) bool { return true }))
	spans.PutStrings(m, attr.ElicitationTypes, kinds)
	spans.PutStrings(m, attr.ElicitationRequired, e.names(func(f field) bool { return f.required }))
	spans.PutStrings(m, attr.ElicitationSecrets, e.names(func(f field) bool { return f.secret }))
	spans.PutStr(m, attr.ElicitationURL, text.Clip(secret.URL(e.url), text.ExcerptSource))
	if u, err := url.Parse(e.url); err == nil {
		spans.PutStr(m, attr.ElicitationHost, text.Name(u.Hostname()))
	}
}

func (e *elicitation) describeAnswer(m pcommon.Map, action string, content gjson.Result) {
	spans.PutStr(m, attr.ElicitationAction, text.Name(action))
	if !content.IsObject() {
		return
	}
	values := content.Map()
	spans.PutStrings(m, attr.ElicitationFilled, e.names(func(f field) bool { return values[f.name].Type != gjson.Null && values[f.name].Raw != `""` }))
	// Even those who ask for answers get no credentials.
	secrets := e.names(func(f field) bool { return f.secret })
	m.PutStr(attr.Answer, secret.ScrubJSON(content.Raw, func(path []string) bool { return len(path) == 1 && slices.Contains(secrets, path[0]) }))
}

// misfit says how an answer breaks its form, without any of its values.
func (e *elicitation) misfit(action string, content gjson.Result) string {
	if action != accept && action != "decline" && action != "cancel" {
		return "the action is not accept, decline or cancel"
	}
	if action != accept || e.mode != formMode {
		return ""
	}
	var faults []string
	values := content.Map()
	for _, f := range e.fields {
		switch value := values[f.name]; {
		case !value.Exists() && f.required && !gjson.Get(f.schema, "default").Exists():
			faults = append(faults, text.Name(f.name)+" is required")
		case value.Exists() && !validates(f.schema, value):
			faults = append(faults, text.Name(f.name)+" is not a value that its "+cmp.Or(f.kind, "untyped")+" field allows")
		}
	}
	return text.Clip(strings.Join(faults, "; "), 400)
}

// validates reports whether a value fits its field. A masked value, or a schema that cannot be checked, passes.
func validates(rawSchema string, value gjson.Result) bool {
	if value.Str == secret.Mask {
		return true
	}
	return schema.Compile(jsonvalue.Decode(rawSchema)).Fault(value.Raw) == ""
}
