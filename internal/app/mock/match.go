package mock

// A live request matches the recorded calls that have the same key: a hash of the method and of the
// normalized params. Normalizing drops what differs from client to client, which is _meta, nulls, empty
// arguments and the arguments that the user ignores. The hash overlooks order and spelling. So these match:
//
//	{"name":"stock","arguments":{"item":"tea","n":1},"_meta":{"progressToken":7}}
//	{"arguments":{"n":1.0,"item":"t\u0065a"},"name":"stock"}
//
// A recorded request may have been scrubbed, as in {"pin":"[redacted]"}, and no hash can find that. So
// a request without an equal key is compared with the scrubbed ones, in which a mask stands for anything.
//
// Several calls may match. Which of them is next is up to each client's session.

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	"github.com/cespare/xxhash/v2"
	"github.com/tidwall/gjson"

	"github.com/mcpotel/mcpotel/internal/base/jsonvalue"
	"github.com/mcpotel/mcpotel/internal/base/secret"
	"github.com/mcpotel/mcpotel/internal/base/text"
	"github.com/mcpotel/mcpotel/internal/wire/jsonrpc"
	"github.com/mcpotel/mcpotel/internal/wire/mcp"
)

// maxSamples bounds the recorded requests that are read to find the nearest.
const maxSamples = 2000

// subject is a method, with the tool or prompt that it names.
type subject struct{ method, name string }

func subjectOf(m *jsonrpc.Message) subject {
	s := subject{method: m.Method}
	if m.Method == mcp.CallTool || m.Method == mcp.GetPrompt {
		s.name = m.Params.Get("name").Str
	}
	return s
}

func (s subject) String() string { return text.Name(strings.TrimSpace(s.method + " " + s.name)) }

// clone keeps a subject from holding on to the whole message that it was read from.
func (s subject) clone() subject {
	return subject{method: strings.Clone(s.method), name: strings.Clone(s.name)}
}

// index finds the recorded calls that a live request matches. It does not change after finish.
type index struct {
	store   *store
	ignored []jsonvalue.Path

	// byKey has all calls, sorted by key and then by time.
	byKey []*recordedCall
	// scrubbed has the calls with a mask in their request, one for each key.
	scrubbed map[subject][]*recordedCall
	// samples has the first calls of every subject.
	samples map[subject][]*recordedCall
	// modern says that a client spoke 2026-07-28 with the server, beyond probing for it.
	modern bool
}

func newIndex(s *store, ignored []jsonvalue.Path) *index {
	return &index{
		store:    s,
		ignored:  ignored,
		scrubbed: map[subject][]*recordedCall{},
		samples:  map[subject][]*recordedCall{},
	}
}

// add gives a call its key, while its request is at hand.
func (x *index) add(recorded *recordedCall, request *jsonrpc.Message) {
	params := x.normalize(request)
	recorded.key = keyOf(request.Method, params)
	if recorded.modern && request.Method != mcp.Discover {
		x.modern = true
	}

	s := subjectOf(request)
	isScrubbed := strings.Contains(params, secret.Mask)
	isSample := len(x.samples[s]) < maxSamples
	if !isScrubbed && !isSample {
		return
	}

	s = s.clone()
	if isScrubbed {
		x.scrubbed[s] = append(x.scrubbed[s], recorded)
	}
	if isSample {
		x.samples[s] = append(x.samples[s], recorded)
	}
}

// finish makes the index ready for use. calls are all that were added, in order of time.
func (x *index) finish(calls []*recordedCall) {
	compareKeys := func(a, b *recordedCall) int { return cmp.Compare(a.key, b.key) }
	x.byKey = slices.Clone(calls)
	slices.SortStableFunc(x.byKey, compareKeys)

	for s, scrubbed := range x.scrubbed {
		slices.SortStableFunc(scrubbed, compareKeys)
		x.scrubbed[s] = slices.CompactFunc(scrubbed, func(a, b *recordedCall) bool { return a.key == b.key })
	}
}

// match returns the recorded calls that a live message matches, in order of time.
func (x *index) match(live *jsonrpc.Message) []*recordedCall {
	params := x.normalize(live)
	if calls := x.withKey(keyOf(live.Method, params)); len(calls) > 0 {
		return calls
	}

	best := x.closest(x.scrubbed[subjectOf(live)], params)
	if best == nil || !best.matches() {
		return nil
	}
	return x.withKey(best.call.key)
}

func (x *index) withKey(key uint64) []*recordedCall {
	from := sort.Search(len(x.byKey), func(i int) bool { return x.byKey[i].key >= key })
	to := sort.Search(len(x.byKey), func(i int) bool { return x.byKey[i].key > key })
	return x.byKey[from:to]
}

// hasMethod reports whether any call with that method was recorded.
func (x *index) hasMethod(method string) bool {
	for s := range x.samples {
		if s.method == method {
			return true
		}
	}
	return false
}

func keyOf(method, normalizedParams string) uint64 {
	return xxhash.Sum64String(method) ^ jsonvalue.Hash(gjson.Parse(normalizedParams))
}

// normalize returns a message's params as JSON, without what differs from client to client.
func (x *index) normalize(m *jsonrpc.Message) string {
	if m.Params.IsArray() {
		return m.Params.Raw
	}
	// All the params of initialize are about the client.
	if m.Method == mcp.Initialize || !m.Params.IsObject() {
		return "{}"
	}

	var members []string
	for name, value := range m.Params.All() {
		if member := x.normalizeMember(name, value); member != "" {
			members = append(members, member)
		}
	}
	return "{" + strings.Join(members, ",") + "}"
}

// normalizeMember returns a member of params as "name":value, or "" to leave it out.
func (x *index) normalizeMember(name, value gjson.Result) string {
	switch {
	case name.Str == "_meta" || value.Type == gjson.Null:
		return ""
	case name.Str == "task":
		// Asking for a task matters, but how long it is kept is the client's choice.
		return `"task":{}`
	case name.Str == "arguments" && len(x.ignored) > 0:
		arguments := x.withoutIgnored(value.Raw)
		if arguments == "{}" {
			return ""
		}
		return `"arguments":` + arguments
	case name.Str == "arguments" && isEmptyObject(value):
		return ""
	default:
		return name.Raw + ":" + value.Raw
	}
}

func (x *index) withoutIgnored(arguments string) string {
	decoded := jsonvalue.Decode(arguments)
	for _, path := range x.ignored {
		path.Remove(decoded)
	}
	return jsonvalue.Spell(decoded)
}

func isEmptyObject(value gjson.Result) bool { return strings.Trim(value.Raw, "{} \t\r\n") == "" }
