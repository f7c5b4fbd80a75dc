package timeline

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/mcpotel/mcpotel/internal/base/text"
	"github.com/mcpotel/mcpotel/internal/model/attr"
)

var carriers = map[string]string{"mrtr": "in a round", "request": "by a request", "error": "by error -32042", "task": "in a task"}

func (p *Printer) ledgerEntry(b *strings.Builder, row *Row) {
	e := row.Elicitation
	b.WriteString(p.start(row) + p.paint(bold, cmp.Or(e.For, "the server")) + p.paint(plain, fmt.Sprintf(" asked %s, in %s mode: %q", carriers[e.Carrier], e.Mode, e.Message)) + "\n")
	if e.URL != "" {
		p.detail(b, plain, "url:    "+e.URL+" (host "+e.Host+")")
	}
	var fields, filled []string
	for _, f := range e.Fields {
		kind := cmp.Or(f.Type, "any")
		if f.Required {
			kind += ", required"
		}
		if fields = append(fields, f.Name+" ("+kind+")"); f.Filled {
			filled = append(filled, f.Name)
		}
	}
	if len(fields) > 0 {
		p.detail(b, plain, "fields: "+strings.Join(fields, ", "))
	}

	outcome := "none (" + row.Status + ")"
	if e.Action != "" {
		outcome = e.Action
	} else if row.Status == attr.Unknown && e.Carrier == "error" {
		outcome = "not seen; the call was sent again"
	}
	if row.Duration != nil && *row.Duration > 0 {
		outcome += " after " + text.Millis(*row.Duration)
	}
	if len(filled) > 0 {
		outcome += "; filled " + strings.Join(filled, ", ")
	}
	p.detail(b, plain, "action: "+outcome)
	if e.Answer != nil {
		p.detail(b, plain, "answer: "+text.Clip(string(e.Answer), maxPayload))
	}
}
