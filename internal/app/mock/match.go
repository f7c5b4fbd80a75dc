package mock

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/cespare/xxhash/v2"
	"github.com/tidwall/gjson"

	"github.com/mcpotel/mcpotel/internal/base/glob"
	"github.com/mcpotel/mcpotel/internal/base/jsonvalue"
	"github.com/mcpotel/mcpotel/internal/base/secret"
	"github.com/mcpotel/mcpotel/internal/base/text"
	"github.com/mcpotel/mcpotel/internal/wire/jsonrpc"
	"github.com/mcpotel/mcpotel/internal/wire/mcp"
)

// maxCompared bounds the recorded requests that are read to find the nearest.
const maxCompared = 2000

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

// index finds the takes that a live request matches.
type index struct {
	*recordedServer
	ignored []jsonvalue.Path
	// byKey is all takes, and scrubbed those with a mask in their request, which no key can find.
	byKey    []*recordedCall
	scrubbed map[subject][]*recordedCall
	// samples are where the nearest request is looked for.
	samples map[subject][]*recordedCall
	modern  bool
}

// essence is the params without what says who is asking.
func (x *index) essence(m *jsonrpc.Message) string {
	var members []string
	for key, value := range m.Params.All() {
		switch {
		case m.Method == mcp.Initialize, !m.Params.IsObject(), key.Str == "_meta", value.Type == gjson.Null:
		case key.Str == "task": // how long it is kept is the client's choice
			members = append(members, `"task":{}`)
		case key.Str == "arguments" && len(x.ignored) > 0:
			arguments := jsonvalue.Decode(value.Raw)
			for _, path := range x.ignored {
				path.Remove(arguments)
			}
			if spelled := jsonvalue.Spell(arguments); spelled != "{}" {
				members = append(members, `"arguments":`+spelled)
			}
		case key.Str != "arguments" || strings.Trim(value.Raw, "{} \t\r\n") != "":
			members = append(members, key.Raw+":"+value.Raw)
		}
	}
	if m.Params.IsArray() {
		return m.Params.Raw
	}
	return "{" + strings.Join(members, ",") + "}"
}

func keyOf(method, essence string) uint64 {
	return xxhash.Sum64String(method) ^ jsonvalue.Hash(gjson.Parse(essence))
}

func (x *index) add(take *recordedCall, request *jsonrpc.Message) {
	essence, s := x.essence(request), subjectOf(request)
	take.key = keyOf(request.Method, essence)
	x.modern = x.modern || take.modern && request.Method != mcp.Discover
	isScrubbed := strings.Contains(essence, secret.Mask)
	if len(x.samples[s]) >= maxCompared && !isScrubbed {
		return
	}
	s = subject{strings.Clone(s.method), strings.Clone(s.name)}
	if isScrubbed {
		x.scrubbed[s] = append(x.scrubbed[s], take)
	}
	if len(x.samples[s]) < maxCompared {
		x.samples[s] = append(x.samples[s], take)
	}
}

func (x *index) sort() {
	x.byKey = slices.Clone(x.calls)
	slices.SortStableFunc(x.byKey, func(a, b *recordedCall) int { return cmp.Compare(a.key, b.key) })
	for s, takes := range x.scrubbed { // one of each kind finds the rest
		slices.SortStableFunc(takes, func(a, b *recordedCall) int { return cmp.Compare(a.key, b.key) })
		x.scrubbed[s] = slices.CompactFunc(takes, func(a, b *recordedCall) bool { return a.key == b.key })
	}
}

// withKey returns equal requests in their recorded order.
func (x *index) withKey(key uint64) []*recordedCall {
	from, _ := slices.BinarySearchFunc(x.byKey, key, func(t *recordedCall, key uint64) int { return cmp.Compare(t.key, key) })
	n, _ := slices.BinarySearchFunc(x.byKey[from:], key, func(t *recordedCall, key uint64) int { return cmp.Or(cmp.Compare(t.key, key), -1) })
	return x.byKey[from : from+n]
}

func (x *index) match(m *jsonrpc.Message) []*recordedCall {
	essence := x.essence(m)
	if takes := x.withKey(keyOf(m.Method, essence)); len(takes) > 0 {
		return takes
	}
	if near := x.closest(x.scrubbed[subjectOf(m)], essence); near != nil && near.Count == 0 {
		return x.withKey(near.take.key)
	}
	return nil
}

// candidate is how a recorded request differs from a live one.
type candidate struct {
	jsonvalue.Comparison
	take    *recordedCall
	subject subject
	// recorded is its essence.
	recorded string
	distance int
}

func (x *index) closest(takes []*recordedCall, essence string) (best *candidate) {
	live := jsonvalue.Decode(essence)
	for _, take := range takes {
		recorded, err := x.read(take.request)
		if err != nil {
			continue
		}
		l := &candidate{take: take, subject: subjectOf(&recorded.Message), recorded: x.essence(&recorded.Message), distance: math.MaxInt}
		l.Same = jsonvalue.Masked
		if l.Compare(jsonvalue.Decode(l.recorded), live); l.Count == 0 {
			return l
		}
		if best == nil || l.Count <= best.Count {
			l.distance = levenshtein.ComputeDistance(text.Clip(jsonvalue.Spell(l.First[0].Before), 200), text.Clip(jsonvalue.Spell(l.First[0].After), 200))
		}
		if best == nil || cmp.Or(cmp.Compare(l.Count, best.Count), cmp.Compare(l.distance, best.distance)) < 0 {
			best = l
		}
	}
	return best
}

// nearest looks among the requests with the same subject or, without any, those of the subject that is spelled most like it.
func (x *index) nearest(m *jsonrpc.Message) *candidate {
	s, byName := subjectOf(m), map[string]subject{}
	if x.samples[s] == nil {
		for other := range x.samples {
			if (other.method == s.method || !x.knows(s.method)) && !strings.HasPrefix(other.method, "notifications/") {
				byName[other.String()] = other
			}
		}
		if len(byName) > 0 {
			s = byName[glob.Nearest(s.String(), slices.Sorted(maps.Keys(byName)))]
		}
	}
	return x.closest(x.samples[s], x.essence(m))
}

func (x *index) knows(method string) bool {
	for s := range x.samples {
		if s.method == method {
			return true
		}
	}
	return false
}
