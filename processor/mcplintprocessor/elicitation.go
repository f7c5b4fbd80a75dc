package mcplintprocessor

import (
	"cmp"

	"github.com/tidwall/gjson"

	"github.com/mcpotel/mcpotel/internal/base/ids"
	"github.com/mcpotel/mcpotel/internal/base/text"
	"github.com/mcpotel/mcpotel/internal/model/call"
	"github.com/mcpotel/mcpotel/internal/model/finding"
	"github.com/mcpotel/mcpotel/internal/wire/mcp"
)

func isURLMode(params gjson.Result) bool { return params.Get("mode").Str == "url" }

var ruleFormSchema = finding.Define(finding.Rule{
	ID:       "elicitation.schema",
	Severity: finding.Warn,
	Since:    mcp.Rev2506,
	Doc:      "A form's `requestedSchema` is not a flat object of strings, numbers, booleans and choices.",
})

// checkForm catches a form that a client cannot draw. It reports only the first such field.
//
//	< {"method":"elicitation/create","params":{"requestedSchema":
//		{"type":"object","properties":{"address":{"type":"object"}}}}}
func checkForm(p *pass, form gjson.Result) {
	asker := cmp.Or(p.tool, p.span.QuestionFor(), "the server")
	fields := form.Get("properties")
	if form.Get("type").Str != "object" || !fields.IsObject() {
		p.reportf(ruleFormSchema, `%s asked with a requestedSchema that is not {"type": "object"} with properties`, asker)
		return
	}

	f := fault{rule: ruleFormSchema, key: asker}
	for name, field := range fields.All() {
		switch {
		case isPrimitiveField(field):
			continue
		case !isMultipleChoice(field):
			p.reportFault(f, "%s asked for %s, which is no string, number, boolean or choice, "+
				"so clients cannot draw the form", asker, text.Excerpt(name.Str))
			return
		case p.revision < mcp.Rev2511:
			p.reportFault(f, "%s asked for several choices in %s, which came only in %s, "+
				"so a client of %s cannot draw the form", asker, text.Excerpt(name.Str), mcp.Rev2511, p.revision)
			return
		}
	}
}

func isPrimitiveField(field gjson.Result) bool {
	switch field.Get("type").Str {
	case "string", "number", "integer", "boolean":
		return true
	default:
		return false
	}
}

func isMultipleChoice(field gjson.Result) bool {
	hasChoices := field.Get("items.enum").IsArray() || field.Get("items.anyOf").IsArray()
	return field.Get("type").Str == "array" && hasChoices
}

var ruleElicitationID = finding.Define(finding.Rule{
	ID:       "elicitation.id",
	Severity: finding.Warn,
	Since:    mcp.Rev2511,
	Until:    mcp.Rev2511,
	Doc: "A URL elicitation lacks its `elicitationId`, error -32042 lists anything else, or a completion " +
		"names an unknown id. The last is told when the session ends.",
})

// checkElicitationID catches a URL elicitation without an id. It remembers the others for checkCompletions.
//
//	< {"method":"elicitation/create","params":{"mode":"url","url":"https://id.example"}}
func checkElicitationID(p *pass, params gjson.Result) {
	id := params.Get("elicitationId")
	if id.Type != gjson.String {
		p.reportf(ruleElicitationID,
			"the server asked the user to open a URL without an elicitationId, which %s needs", p.revision)
		return
	}
	// A full table stays full, which tells checkCompletions that some ids are not in it.
	if q := &p.client.questions; !q.askedURLs.isFull() {
		q.askedURLs.put(ids.Short(id.Str), true)
	}
}

// checkElicitationError catches an error -32042 that does not list URL elicitations, and only those.
//
//	< {"id":1,"error":{"code":-32042,"data":{"elicitations":[{"mode":"form"}]}}}
func checkElicitationError(p *pass) {
	list := p.response.Error.Get("data.elicitations")
	isValid := list.IsArray()
	for params := range list.Values() {
		if !isURLMode(params) {
			isValid = false
			break
		}
		checkElicitationID(p, params)
	}
	if !isValid {
		p.reportf(ruleElicitationID,
			"the server refused %s with -32042, whose data.elicitations must list URL elicitations only", p.name())
	}
}

// noteCompletion remembers a completion for checkCompletions. It cannot be judged yet:
// its elicitation may still be open, and so not have been seen.
func noteCompletion(p *pass) {
	p.client.questions.completedURLs.put(ids.Short(p.param("elicitationId").Str), p.span.Lines())
}

// checkCompletions catches the completion of an elicitation that was never asked. It reports the first.
//
//	< {"method":"notifications/elicitation/complete","params":{"elicitationId":"unknown"}}
func checkCompletions(p *pass) {
	q := &p.client.questions
	if q.askedURLs.isFull() || p.client.history.missedRequest || !p.sawAll(ruleElicitationID) {
		return
	}

	var first call.Lines
	for id, lines := range q.completedURLs {
		if !q.askedURLs[id] && (first.First == 0 || lines.First < first.First) {
			first = lines
		}
	}
	if first.First > 0 {
		p.reportFault(fault{rule: ruleElicitationID, lines: first},
			"the server reported an elicitation complete that it had never asked for")
	}
}
