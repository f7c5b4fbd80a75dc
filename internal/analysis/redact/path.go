package redact

import (
	"strconv"

	"github.com/tidwall/gjson"

	"github.com/mcpotel/mcpotel/internal/base/secret"
)

// isSchema reports whether the protocol has a schema at path. Elsewhere, a member of such a name is data.
func isSchema(path []step) bool {
	at := func(back int) string { return path[len(path)-back].name }
	switch {
	case len(path) < 2 || path[1].name == "arguments":
		return false
	case at(1) == "requestedSchema":
		return at(2) == "params" || len(path) > 2 && at(3) == "elicitations"
	default:
		return (at(1) == "inputSchema" || at(1) == "outputSchema") && len(path) >= 4 && at(3) == "tools" && (at(4) == "params" || len(path) == 4)
	}
}

// isName reports whether path leads to the name of a tool or a prompt, by which calls are found and judged.
func isName(path []step) bool {
	return len(path) == 2 && path[0].name == "params" && path[1].name == "name" ||
		len(path) == 4 && path[0].name == "result" && (path[1].name == "tools" || path[1].name == "prompts") && path[3].name == "name"
}

// walkSchema goes by no name: a property called password is no secret.
func (w *walker) walkSchema(v gjson.Result, path []step) {
	switch {
	case len(path) > maxDepth, w.picked != nil && w.picked[pointer(path)]:
		w.replace(v, quotedMask)
	case v.Type == gjson.JSON:
		n := 0
		for key, child := range v.All() {
			next := step{name: key.Str}
			if v.IsArray() {
				next = step{strconv.Itoa(n), true}
			}
			w.walkSchema(child, append(path, next))
			n++
		}
	case v.Type == gjson.String && !w.learning:
		// What was learned from other messages could be a keyword here.
		if scrubbed := w.byRules(secret.Prose(v.Str)); scrubbed != v.Str {
			w.replace(v, splice(v, scrubbed))
		}
	}
}
