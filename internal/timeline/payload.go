package timeline

import (
	"encoding/json"

	"github.com/tidwall/gjson"

	"github.com/mcpotel/mcpotel/internal/secret"
)

// payload is a message or batch without its secrets, or nil if payloads were not asked for.
func (t *Timeline) payload(raw string) json.RawMessage {
	if raw == "" || !t.options.Payloads {
		return nil
	}
	root := gjson.Parse(raw)
	return json.RawMessage(secret.ScrubJSON(raw, func(path []string) bool {
		message := root
		if len(path) > 0 && path[0] == "" { // in a batch, any content may be an answer
			path, message = path[1:], gjson.Result{}
		}
		if len(path) == 2 && path[1] == "requestState" {
			return !t.options.Answers
		}
		field, ok := answerField(path, message)
		return ok && (!t.options.Answers || secret.IsField(field))
	}))
}

// answerField reports whether path leads to what a user typed into a form. A model's answer has a role.
func answerField(path []string, message gjson.Result) (string, bool) {
	var answer string
	switch n := len(path); {
	case n < 3 || path[n-2] != "content" || path[n-1] == "":
		return "", false
	case n == 3 && path[0] == "result":
		answer = "result"
	case n == 5 && path[1] == "inputResponses":
		answer = "params.inputResponses." + gjson.Escape(path[2])
	default:
		return "", false
	}
	return path[len(path)-1], !message.Get(answer + ".role").Exists()
}
