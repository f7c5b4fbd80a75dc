package mcplinkprocessor

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"go.opentelemetry.io/collector/pdata/pcommon"

	"github.com/mcpotel/mcpotel/internal/base/ids"
	"github.com/mcpotel/mcpotel/internal/base/secret"
	"github.com/mcpotel/mcpotel/internal/base/text"
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/spans"
	"github.com/mcpotel/mcpotel/internal/wire/mcp"
)

// The modes of elicitation.
const (
	formMode = "form"
	urlMode  = "url"
)

// What lies past these limits is not described or checked.
const (
	maxFields     = 100
	maxSchemaSize = 16 << 10
	maxURLSize    = 8 << 10
)

// modes are the ways in which a client said that it can be asked.
type modes struct {
	// known says that the client's capabilities were seen.
	known     bool
	form, url bool
}

func readModes(capabilities gjson.Result) modes {
	declared := capabilities.Get("elicitation")
	m := modes{
		known: capabilities.IsObject(),
		form:  declared.Get(formMode).IsObject(),
		url:   declared.Get(urlMode).IsObject(),
	}
	// A capability that names no mode means forms.
	if declared.IsObject() && !m.url {
		m.form = true
	}
	return m
}

func (m modes) has(mode string) bool {
	return (mode == formMode && m.form) || (mode == urlMode && m.url)
}

// modesFor returns the modes that hold for a request. From 2026-07-28, each request declares its own.
func (s *session) modesFor(msg *message) modes {
	if own := readModes(msg.params().Get("_meta." + mcp.MetaClientCapabilities)); own.known {
		return own
	}
	return s.modesInHandshake(msg)
}

// modesInHandshake returns the modes that the client of msg declared in initialize.
func (s *session) modesInHandshake(msg *message) modes {
	declared, _ := s.declaredModes.Get(msg.ClientNumber())
	return declared
}

// elicitation is a question to the user: a form to fill in, or a URL to open.
type elicitation struct {
	mode, message, url string
	// id is the digest of the elicitationId, or "".
	id     string
	fields []field
}

// field is one property of a form's requestedSchema.
type field struct {
	name, jsonType string
	required       bool
	// asksForSecret says that the field is for a password, a key or the like.
	asksForSecret bool
	// rawSchema is the field's JSON Schema, or "" if that cannot be checked.
	rawSchema string
}

func readElicitation(params gjson.Result) *elicitation {
	e := &elicitation{
		mode:    cmp.Or(text.Name(params.Get("mode").Str), formMode),
		message: text.Excerpt(params.Get("message").Str),
		url:     text.Clip(params.Get("url").Str, maxURLSize),
		fields:  readFields(params.Get("requestedSchema")),
	}
	if id := params.Get("elicitationId"); id.Exists() {
		e.id = ids.Short(id.Str)
	}

	// The message speaks for a form's only field, which is often called just "value".
	if len(e.fields) == 1 && takesText(gjson.Parse(e.fields[0].rawSchema)) && asksForSecret(e.message) {
		e.fields[0].asksForSecret = true
	}
	return e
}

func readFields(form gjson.Result) []field {
	required := form.Get("required").Array()

	var fields []field
	for name, property := range form.Get("properties").All() {
		if len(fields) == maxFields {
			break
		}
		f := field{
			name:          strings.Clone(name.Str),
			jsonType:      text.Name(property.Get("type").String()),
			required:      slices.ContainsFunc(required, func(r gjson.Result) bool { return r.Str == name.Str }),
			asksForSecret: isSecretField(name.Str, property),
		}
		// A $ref is relative to the whole form, which is not kept.
		mayHaveRef := strings.Contains(property.Raw, `"$`) || strings.Contains(property.Raw, `\u0024`)
		if len(property.Raw) <= maxSchemaSize && !mayHaveRef {
			f.rawSchema = strings.Clone(property.Raw)
		}
		fields = append(fields, f)
	}
	return fields
}

// fieldNames returns the names of the fields that pick chooses.
func (e *elicitation) fieldNames(pick func(field) bool) []string {
	var names []string
	for _, f := range e.fields {
		if pick(f) {
			names = append(names, text.Name(f.name))
		}
	}
	return names
}

func (e *elicitation) secretFields() []string {
	return e.fieldNames(func(f field) bool { return f.asksForSecret })
}

// describe puts what was asked among a span's attributes.
func (e *elicitation) describe(attrs pcommon.Map) {
	attrs.PutStr(attr.ElicitationMode, e.mode)
	attrs.PutStr(attr.ElicitationMessage, e.message)

	var names, types []string
	for _, f := range e.fields {
		names = append(names, text.Name(f.name))
		types = append(types, f.jsonType)
	}
	spans.PutStrings(attrs, attr.ElicitationFields, names)
	spans.PutStrings(attrs, attr.ElicitationTypes, types)
	spans.PutStrings(attrs, attr.ElicitationRequired, e.fieldNames(func(f field) bool { return f.required }))
	spans.PutStrings(attrs, attr.ElicitationSecrets, e.secretFields())

	spans.PutStr(attrs, attr.ElicitationURL, text.Clip(secret.URL(e.url), text.ExcerptSource))
	if u, err := url.Parse(e.url); err == nil {
		spans.PutStr(attrs, attr.ElicitationHost, text.Name(u.Hostname()))
	}
}
