package resend

import (
	"strings"

	"github.com/tidwall/gjson"

	"github.com/mcpotel/mcpotel/internal/app/client"
	"github.com/mcpotel/mcpotel/internal/base/jsonvalue"
	"github.com/mcpotel/mcpotel/internal/wire/jsonrpc"
)

// normalize reduces a reply to {"result":…} or {"error":…}, without what may differ from one session,
// or one revision, to the next.
func normalize(reply *jsonrpc.Message, isTask bool) string {
	result, rpcError := client.Final(reply, isTask)
	if rpcError.Exists() {
		return `{"error":` + rpcError.Raw + "}"
	}
	// A missing result and an empty array count as an empty object.
	isEmpty := !result.Exists() || result.IsArray() && len(result.Array()) == 0
	if !result.IsObject() && !isEmpty {
		return `{"result":` + result.Raw + "}"
	}

	var members []string
	for name, value := range result.All() {
		switch {
		case isIncidental(name.Str, value):
			// It is left out.
		case name.Str == "nextCursor":
			members = append(members, `"nextCursor":"(a cursor)"`)
		default:
			members = append(members, name.Raw+":"+value.Raw)
		}
	}
	return `{"result":{` + strings.Join(members, ",") + "}}"
}

// isIncidental reports whether a member of a result is bookkeeping, or says no more than its absence would.
func isIncidental(name string, value gjson.Result) bool {
	switch name {
	case "_meta", "resultType", "ttlMs", "cacheScope":
		return true
	case "isError":
		return !value.Bool()
	default:
		return value.Type == gjson.Null
	}
}

// compare judges a step in r by its normalized replies.
func (s *Sender) compare(step *step, recorded, live string, r *Result) {
	recorded = s.handles.inReply(recorded)
	found := s.differences(recorded, live)
	if found.Count == 0 {
		r.judge(Same, "")
		return
	}
	r.judge(Differs, "")
	r.Count = found.Count

	// A reply may repeat a secret of its request. The scrubber remembers the secrets that it has seen.
	s.Scrubber.Within([]string{"params"}, step.params)
	scrubbed := s.differences(s.Scrubber.Message(recorded), s.Scrubber.Message(live))
	for _, d := range found.Shown(scrubbed) {
		r.Differences = append(r.Differences, Difference(d))
	}
}

// differences compares normalized replies. A mask in the recorded one stands for anything.
func (s *Sender) differences(recorded, live string) *jsonvalue.Comparison {
	c := &jsonvalue.Comparison{Same: jsonvalue.Masked}
	c.Compare(s.withoutIgnored(recorded), s.withoutIgnored(live))
	return c
}

func (s *Sender) withoutIgnored(reply string) any {
	decoded := jsonvalue.Decode(reply)
	for _, path := range s.Ignored {
		// The path starts below "result" or "error".
		append(jsonvalue.Path{"*"}, path...).Remove(decoded)
	}
	return decoded
}
