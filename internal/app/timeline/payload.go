package timeline

import (
	"bytes"
	"encoding/json"

	"github.com/tidwall/gjson"

	"github.com/mcpotel/mcpotel/internal/base/jsonscan"
)

// payload keeps a message or batch if payloads were asked for. Take scrubs it.
func (t *Timeline) payload(raw string) json.RawMessage {
	if raw == "" || !t.options.Payloads {
		return nil
	}
	return json.RawMessage(raw)
}

// textPayload is payload for what may be any text.
func (t *Timeline) textPayload(s string) json.RawMessage {
	if s == "" || !t.options.Payloads {
		return nil
	}
	if check := jsonscan.Check(s); check.Complete() && check.Depth() <= maxDepth {
		return json.RawMessage(gjson.Get(s, "@ugly").Raw)
	}
	var quoted bytes.Buffer
	enc := json.NewEncoder(&quoted)
	enc.SetEscapeHTML(false)
	_ = enc.Encode(s) // any string can be encoded
	return bytes.TrimSpace(quoted.Bytes())
}

// scrub comes last, when the analysis has said which fields are secrets.
func (t *Timeline) scrub(row *Row) {
	s := t.options.Scrubber
	scrub := func(payload *json.RawMessage, path ...string) {
		if *payload == nil {
			return
		}
		if !row.transcribed {
			path = nil
		}
		if raw := string(*payload); raw[0] == '{' || raw[0] == '[' {
			*payload = json.RawMessage(s.Within(path, raw))
		} else { // a text is scrubbed as the value of a member
			*payload = json.RawMessage(gjson.Get(s.Message(`{"text":`+raw+`}`), "text").Raw)
		}
	}
	scrub(&row.Request, "params", "arguments")
	scrub(&row.Response, "result")
	scrub(&row.Message)
	for i := range row.Parts {
		scrub(&row.Parts[i].Request)
		scrub(&row.Parts[i].Response)
	}
	for _, step := range row.Steps {
		t.scrub(step)
	}
	if row.Elicitation != nil {
		scrub(&row.Elicitation.Answer)
	}
	row.Text, row.Name = s.Sentence(row.Text), s.Name(row.Name)
	for i := range row.Declared {
		d := &row.Declared[i]
		d.Name, d.Version = s.Name(d.Name), s.Name(d.Version)
		for j, capability := range d.Capabilities {
			d.Capabilities[j] = s.Name(capability)
		}
	}
}
