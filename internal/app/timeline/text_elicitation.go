package timeline

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/mcpotel/mcpotel/internal/base/text"
	"github.com/mcpotel/mcpotel/internal/model/attr"
)

// carriedByError is the Carrier of a question that came in a JSON-RPC error, and so is never answered.
const carriedByError = "error"

// carrierPhrases words each Carrier.
var carrierPhrases = map[string]string{
	"mrtr":         "in a round",
	"request":      "by a request",
	carriedByError: "by error -32042",
	"task":         "in a task",
}

// writeElicitation writes a row of the Elicitations view:
//
//	09:00:01.004  files   write asked by a request, in form mode: "Where?"
//	              fields: path (string)
//	              action: accept after 2s; filled path
func (p *Printer) writeElicitation(b *strings.Builder, row *Row) {
	e := row.Elicitation
	asker := cmp.Or(e.For, "the server")
	question := fmt.Sprintf(" asked %s, in %s mode: %q", carrierPhrases[e.Carrier], e.Mode, e.Message)
	b.WriteString(p.timeAndServer(row) + p.paint(bold, asker) + p.paint(plain, question) + "\n")

	if e.URL != "" {
		p.writeDetail(b, plain, "url:    "+e.URL+" (host "+e.Host+")")
	}
	if len(e.Fields) > 0 {
		p.writeDetail(b, plain, "fields: "+describeFields(e.Fields))
	}
	p.writeDetail(b, plain, "action: "+describeAction(row))
	if e.Answer != nil {
		p.writeDetail(b, plain, "answer: "+text.Clip(string(e.Answer), maxPayload))
	}
}

func describeFields(fields []Field) string {
	var described []string
	for _, field := range fields {
		kind := cmp.Or(field.Type, "any")
		if field.Required {
			kind += ", required"
		}
		described = append(described, field.Name+" ("+kind+")")
	}
	return strings.Join(described, ", ")
}

// describeAction says what the user did, how long that took, and which fields were filled.
func describeAction(row *Row) string {
	e := row.Elicitation

	var action string
	switch {
	case e.Action != "":
		action = e.Action
	case e.Carrier == carriedByError && row.Status == attr.Unknown:
		action = "not seen; the call was sent again"
	default:
		action = "none (" + row.Status + ")"
	}
	if row.Duration != nil && *row.Duration > 0 {
		action += " after " + text.Millis(*row.Duration)
	}

	var filled []string
	for _, field := range e.Fields {
		if field.Filled {
			filled = append(filled, field.Name)
		}
	}
	if len(filled) > 0 {
		action += "; filled " + strings.Join(filled, ", ")
	}
	return action
}
