package redact

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/mcpotel/mcpotel/internal/base/jsonscan"
	"github.com/mcpotel/mcpotel/internal/base/secret"
)

const (
	// quotedMask is the mask as a JSON value.
	quotedMask = `"` + secret.Mask + `"`
	// maxStudiedSize is the largest message that is read only to learn its secrets.
	maxStudiedSize = 1 << 20
)

// Message scrubs a message, a batch, or any other text. In JSON, every byte that is no secret stays.
func (s *Scrubber) Message(raw string) string { return s.Within(nil, raw) }

// Within scrubs a value that was taken from its message at path, such as params and arguments.
func (s *Scrubber) Within(path []string, raw string) string {
	if s == nil {
		return raw
	}
	if !isJSON(raw) {
		// It may be a message that was cut short, or logged.
		if !s.rules.KeepAnswers && strings.Contains(raw, `"jsonrpc"`) {
			raw = secret.HideAnswers(raw)
		}
		return s.Text(raw)
	}

	// Rules go by a value's place in its message, so the value is put back in one.
	var opening, closing string
	for _, key := range path {
		opening += `{"` + key + `":`
		closing += "}"
	}
	scrubbed := s.document(opening+raw+closing, 0)

	inner, intact := strings.CutPrefix(scrubbed, opening)
	if !intact {
		return quotedMask // a rule masked an object around the value
	}
	return strings.TrimSuffix(inner, closing)
}

// isJSON reports whether raw is a whole JSON object or array.
func isJSON(raw string) bool {
	trimmed := strings.TrimSpace(raw)
	if !strings.HasPrefix(trimmed, "{") && !strings.HasPrefix(trimmed, "[") {
		return false
	}
	check := jsonscan.Check(raw)
	return check.Complete()
}

// document scrubs valid JSON. nesting is how many JSON strings it was found inside of.
func (s *Scrubber) document(raw string, nesting int) string {
	body := strings.TrimLeft(raw, " \t\r\n")
	root := gjson.Parse(body)
	messages := []gjson.Result{root}
	if isBatch := root.IsArray() && root.Get("0.jsonrpc").Exists(); isBatch {
		messages = slices.Collect(root.Values())
	}

	w := &walker{Scrubber: s, raw: body, nesting: nesting}
	for _, message := range messages {
		w.learnFrom(message)
		w.rewrite()
	}

	if w.copied == 0 {
		return raw
	}
	leadingSpace := raw[:len(raw)-len(body)]
	return leadingSpace + w.out.String() + body[w.copied:]
}

// study learns the secrets of a call whose payloads are not shown, in case an error or a finding repeats them.
func (s *Scrubber) study(request, arguments, response string) {
	if request == "" && isJSON(arguments) { // as in a transcript
		request = `{"params":{"arguments":` + arguments + "}}"
	}
	for _, raw := range []string{request, response} {
		if len(raw) <= maxStudiedSize && isJSON(raw) {
			w := &walker{Scrubber: s, raw: raw}
			w.learnFrom(gjson.Parse(raw))
		}
	}
}

// selectPaths returns the places in a message that the user's JSONPaths pick, as JSON Pointers.
func (s *Scrubber) selectPaths(raw string) map[string]bool {
	if len(s.paths) == 0 {
		return nil
	}
	var message any
	if err := json.Unmarshal([]byte(raw), &message); err != nil {
		return nil
	}

	pointers := map[string]bool{}
	for _, path := range s.paths {
		for _, found := range path.SelectLocated(message) {
			pointers[found.Path.Pointer()] = true
		}
	}
	return pointers
}
