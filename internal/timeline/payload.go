package timeline

import (
	"bytes"
	"encoding/json"

	"github.com/tidwall/gjson"

	"github.com/mcpotel/mcpotel/internal/jsonscan"
	"github.com/mcpotel/mcpotel/internal/secret"
)

// payload keeps a message or batch if payloads were asked for. Take scrubs it.
func (t *Timeline) payload(raw string) json.RawMessage {
	if raw == "" || !t.options.Payloads {
		return nil
	}
	return json.RawMessage(raw)
}

// loosePayload is payload for what may be any text.
func (t *Timeline) loosePayload(s string) json.RawMessage {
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
	payloads := []*json.RawMessage{&row.Request, &row.Response, &row.Message}
	for i := range row.Parts {
		payloads = append(payloads, &row.Parts[i].Request, &row.Parts[i].Response)
	}
	for _, payload := range payloads {
		if *payload != nil {
			*payload = json.RawMessage(t.scrubbed(string(*payload)))
		}
	}
}

func (t *Timeline) scrubbed(raw string) string {
	root := gjson.Parse(raw)
	return secret.ScrubJSON(raw, func(path []string) bool {
		message := root
		if len(path) > 0 && path[0] == "" { // in a batch, any content may be an answer
			path, message = path[1:], gjson.Result{}
		}
		if len(path) == 2 && path[1] == "requestState" {
			return !t.options.Answers
		}
		field, ok := answerField(path, message)
		return ok && (!t.options.Answers || t.secrets[field] || secret.IsField(field))
	})
}

// answerField reports whether path leads to what a user typed into a form.
func answerField(path []string, message gjson.Result) (string, bool) {
	var at string
	switch {
	case len(path) >= 2 && path[0] == "result" && path[1] == "content":
		at, path = "result", path[2:]
	case len(path) >= 4 && path[1] == "inputResponses" && path[3] == "content":
		at, path = "params.inputResponses."+gjson.Escape(path[2]), path[4:]
	default:
		return "", false
	}
	if len(path) == 0 { // content that is no object is hidden whole
		return "", message.Get(at+".action").Exists() && !message.Get(at+".content").IsObject()
	}
	// A tool's content is a list, and a model's answer has a role.
	return path[0], len(path) == 1 && path[0] != "" && !message.Get(at+".role").Exists()
}
