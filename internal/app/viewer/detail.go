package viewer

import (
	"encoding/json"
	"fmt"

	"github.com/tidwall/gjson"

	"github.com/mcpotel/mcpotel/internal/app/client"
	"github.com/mcpotel/mcpotel/internal/app/report"
	"github.com/mcpotel/mcpotel/internal/app/timeline"
	"github.com/mcpotel/mcpotel/internal/base/text"
	"github.com/mcpotel/mcpotel/internal/wire/frame"
)

// maxShown is how much of one message a page gets.
const maxShown = 1 << 20

// detail is the rest of a row.
type detail struct {
	Place    string    `json:"place"`
	Trace    string    `json:"trace,omitempty"`
	Declared []string  `json:"declared,omitempty"`
	Messages []message `json:"messages,omitempty"`
	// Draft is the request, for the composer.
	Draft string `json:"draft,omitempty"`
}

// message is kept as text, since a browser's JSON parser would round numbers and drop repeated names.
type message struct {
	Label string `json:"label"`
	Text  string `json:"text"`
	Size  int    `json:"size"`
	Cut   bool   `json:"cut,omitempty"`
}

func newMessage(label, raw string) message {
	return message{label, text.Clip(raw, maxShown), len(raw), len(raw) > maxShown}
}

func detailOf(r *timeline.Row) detail {
	d := detail{Place: report.Place(r.File, r.Lines), Trace: r.Trace}
	for _, declared := range r.Declared {
		d.Declared = append(d.Declared, declared.String())
	}
	add := func(label string, raw json.RawMessage) {
		if raw != nil {
			d.Messages = append(d.Messages, newMessage(label, string(raw)))
		}
	}
	add("Message", r.Message)
	if len(r.Parts) == 0 {
		add("Request", r.Request)
		add("Reply", r.Response)
	}
	for i, part := range r.Parts {
		add(fmt.Sprint("Request ", i+1), part.Request)
		add(fmt.Sprint("Reply ", i+1), part.Response)
	}
	return d
}

// draftOf is a client's request without what belonged to that client, or "".
func draftOf(r *timeline.Row) string {
	request := gjson.ParseBytes(r.Request)
	if r.Message != nil {
		request = gjson.ParseBytes(r.Message)
	}
	method := request.Get("method")
	if r.Direction != string(frame.ToServer) || method.Type != gjson.String || !request.Get("jsonrpc").Exists() {
		return ""
	}
	if params := client.OwnParams(request.Get("params")); params != "" {
		return `{"method":` + method.Raw + `,"params":` + params + "}"
	}
	return `{"method":` + method.Raw + "}"
}
