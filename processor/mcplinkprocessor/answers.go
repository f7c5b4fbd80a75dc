package mcplinkprocessor

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"go.opentelemetry.io/collector/pdata/pcommon"

	"github.com/mcpotel/mcpotel/internal/base/jsonvalue"
	"github.com/mcpotel/mcpotel/internal/base/secret"
	"github.com/mcpotel/mcpotel/internal/base/text"
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/finding"
	"github.com/mcpotel/mcpotel/internal/model/spans"
	"github.com/mcpotel/mcpotel/internal/wire/schema"
)

// What a user can do with an elicitation.
const (
	actionAccept  = "accept"
	actionDecline = "decline"
	actionCancel  = "cancel"
	// actionCompleted is not the protocol's. It stands for the server's word that the user has been to the URL.
	actionCompleted = "completed"
)

// maxProblemsSize bounds the list of what is wrong with one answer.
const maxProblemsSize = 400

var ruleInvalidAnswer = finding.Define(finding.Rule{
	ID:       "elicitation.invalid_answer",
	Severity: finding.Warn,
	Doc: "The action is unknown, or an accepted form breaks its schema. `format`, `multipleOf`, " +
		"`uniqueItems` and `$ref` are not checked.",
})

// describeUserAnswer is describeAnswer for an elicitation.
func (s *session) describeUserAnswer(q *question, answer gjson.Result) (settled bool) {
	e := q.elicitation
	action := answer.Get("action").Str
	content := answer.Get("content")
	spans.PutStr(q.span.Attributes(), attr.ElicitationAction, text.Name(action))
	if content.IsObject() {
		e.describeContent(q.span.Attributes(), content)
	}

	problems := e.checkAnswer(action, content)
	// After an ambiguous retry, the answer may be to another form.
	mayBeForOther := q.key != "" && q.span.Confidence() == attr.Ambiguous
	if problems != "" && !mayBeForOther {
		s.report(q.span, q.subject, q.span.Lines(), fault{
			rule:      ruleInvalidAnswer,
			predicate: "got an answer that does not fit its form: " + problems,
		})
	}

	// To accept a URL is only consent to open it.
	return action == actionAccept && e.mode == formMode && problems == ""
}

// describeContent puts what the user filled in among a span's attributes.
func (e *elicitation) describeContent(attrs pcommon.Map, content gjson.Result) {
	values := content.Map()
	filled := e.fieldNames(func(f field) bool {
		value := values[f.name]
		return value.Type != gjson.Null && value.Raw != `""`
	})
	spans.PutStrings(attrs, attr.ElicitationFilled, filled)

	// Secrets are masked here, so that not even --include answers shows them.
	secretFields := e.secretFields()
	isSecret := func(path []string) bool { return len(path) == 1 && slices.Contains(secretFields, path[0]) }
	attrs.PutStr(attr.FormAnswer, secret.ScrubJSON(content.Raw, isSecret))
}

// checkAnswer says how an answer breaks its form, without quoting its values, or returns "".
func (e *elicitation) checkAnswer(action string, content gjson.Result) string {
	if action != actionAccept && action != actionDecline && action != actionCancel {
		return "the action is not accept, decline or cancel"
	}
	if action != actionAccept || e.mode != formMode {
		return ""
	}

	var problems []string
	values := content.Map()
	for _, f := range e.fields {
		if problem := f.check(values[f.name]); problem != "" {
			problems = append(problems, text.Name(f.name)+" "+problem)
		}
	}
	return text.Clip(strings.Join(problems, "; "), maxProblemsSize)
}

// check says what is wrong with the value of a field, which may be absent, or returns "".
func (f field) check(value gjson.Result) string {
	switch {
	case !value.Exists() && f.required && !gjson.Get(f.rawSchema, "default").Exists():
		return "is required"
	case value.Exists() && !validates(f.rawSchema, value):
		return "is not a value that its " + cmp.Or(f.jsonType, "untyped") + " field allows"
	default:
		return ""
	}
}

// validates reports whether a value fits its field. A masked value, or a schema that cannot be checked, passes.
func validates(rawSchema string, value gjson.Result) bool {
	if value.Str == secret.Mask {
		return true
	}
	return schema.Compile(jsonvalue.Decode(rawSchema)).Fault(value.Raw) == ""
}
