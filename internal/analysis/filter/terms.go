package filter

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/tidwall/gjson"

	"github.com/mcpotel/mcpotel/internal/base/glob"
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/wire/frame"
)

// Values of kind.
const (
	kindRequest  = "req"
	kindResponse = "resp"
	kindNotify   = "notify"
	kindStderr   = "stderr"
	kindInvalid  = "invalid"
)

// subject is what terms are asked about: a span, or a frame. What it lacks matches nothing.
type subject struct {
	// drifted are the tools that a list was found to have changed.
	drifted                       []string
	tool, method, server, id, dir string
	runID, runKey                 string
	tasks, kinds, rules, texts    []string
	outcome                       string
	late, warned, unanswered      bool
	httpStatus                    int64
	timed                         bool
	duration                      time.Duration
	size                          int64
	arguments                     string
}

// trait says how a term behaves among the spans of one call.
type trait uint8

const (
	// own terms are about one message, and say nothing of its call.
	own trait = 1 << iota
	// rises says that what is true of a part is true of its operation.
	rises
	// outcome terms cannot be judged before the call has ended.
	outcome
	// alarms are worth knowing while a call hangs, and afterthoughts can become true after its end.
	alarm
	afterthought
)

type term struct {
	token
	traits  trait
	matches func(*subject) bool
}

var (
	names    = []string{"tool", "method", "server", "run", "id", "task", "dir", "kind", "status", "finding", "duration", "size", "args"}
	statuses = []string{"ok", "error", "err", "pending", "cancelled", "late", "warn", "unanswered"}
	kinds    = []string{kindRequest, kindResponse, kindNotify, kindStderr, kindInvalid}
)

// Statuses are the words that status: takes.
func Statuses() []string { return slices.Clone(statuses) }

func (p *parser) term(t token) (term, error) {
	split := strings.IndexAny(t.text[:t.bareLen], ":<>=")
	name, path, _ := strings.Cut(t.text[:max(split, 0)], ".")
	name = strings.ToLower(name)
	known := slices.Contains(names, name)
	switch {
	case split < 0 && (strings.EqualFold(t.text, "duration") || strings.EqualFold(t.text, "size")) && len(p.tokens) > 0 && strings.IndexAny(p.tokens[0].text, "<>") == 0:
		return term{}, p.errorAt(p.tokens[0].offset, "write the comparison without spaces, as in duration>2s")
	case split <= 0, !known && (strings.HasPrefix(t.text[split:], "://") || strings.Trim(name, "abcdefghijklmnopqrstuvwxyz_-") != ""):
		return term{t, rises, freeText(t.text)}, nil
	case !known && t.text[split] != ':' && glob.Distance(name, glob.Nearest(name, names)) > 2:
		return term{t, rises, freeText(t.text)}, nil
	case !known:
		return term{}, p.errorAt(t.offset, "%q is not a term; did you mean %s? To search for that text, put it in quotes", name, example(glob.Nearest(name, names)))
	}
	valueAt, value := min(t.offset+split+1, len(p.source)), t.text[split+1:]
	for valueAt < len(p.source) && p.source[valueAt]&0xc0 == 0x80 {
		valueAt++
	}
	switch {
	case name == "duration" || name == "size":
		return p.comparison(t, name, t.text[split:], valueAt)
	case t.text[split] != ':' || (name == "args") != (path != ""):
		return term{}, p.errorAt(t.offset, "write this term as %s", example(name))
	case value == "" && t.bareLen == len(t.text) && name != "args":
		return term{}, p.errorAt(valueAt, "%s: needs a value, with no space before it", name)
	}
	return p.field(t, name, path, value, valueAt)
}

func example(name string) string {
	return cmp.Or(map[string]string{"duration": "duration>2s", "size": "size>1MB", "args": "args.PATH:VALUE"}[name], name+":")
}

func (p *parser) field(t token, name, path, value string, valueAt int) (term, error) {
	matches := glob.Compile(value, true)
	oneOf := func(choices []string) error {
		if value = strings.ToLower(value); slices.Contains(choices, value) {
			return nil
		}
		return p.errorAt(valueAt, "%q is no %s; did you mean %s:%s? There are %s", value, name, name, glob.Nearest(value, choices), strings.Join(choices, ", "))
	}
	switch name {
	case "tool":
		return term{t, 0, func(s *subject) bool { return matches(s.tool) || slices.ContainsFunc(s.drifted, matches) }}, nil
	case "method":
		return term{t, rises, func(s *subject) bool { return matches(s.method) }}, nil
	case "server":
		return term{t, 0, func(s *subject) bool { return matches(s.server) }}, nil
	case "run":
		starts := glob.Compile(value+"*", true)
		return term{t, 0, func(s *subject) bool {
			return len(value) >= 4 && starts(s.runID) || matches(s.runID) || matches(s.runKey)
		}}, nil
	case "id":
		return term{t, rises, func(s *subject) bool { return matches(s.id) }}, nil
	case "task":
		return term{t, rises | outcome, func(s *subject) bool { return slices.ContainsFunc(s.tasks, matches) }}, nil
	case "finding":
		matches = glob.Rule(value)
		return term{t, rises | outcome | alarm | afterthought, func(s *subject) bool {
			return slices.ContainsFunc(s.rules, matches)
		}}, nil
	case "dir":
		return term{t, own, func(s *subject) bool { return s.dir == value }}, oneOf([]string{string(frame.ToServer), string(frame.ToClient)})
	case "kind":
		err, traits := oneOf(kinds), own
		if value == kindResponse {
			traits |= outcome
		}
		return term{t, traits, func(s *subject) bool { return slices.Contains(s.kinds, value) }}, err
	case "args":
		return term{t, 0, argument(path, value)}, nil
	}
	if status := strings.ReplaceAll(strings.ToLower(value), "x", "*"); status[0:min(1, len(status))] >= "1" && status[0] <= '5' && len(status) <= 3 && strings.Trim(status, "0123456789*") == "" {
		matches = glob.Compile(status, true)
		return term{t, rises | outcome, func(s *subject) bool { return s.httpStatus != 0 && matches(strconv.FormatInt(s.httpStatus, 10)) }}, nil
	}
	err := oneOf(statuses)
	return statusTerm(t, value), err
}

func statusTerm(t token, status string) term {
	among := func(outcomes ...string) func(*subject) bool {
		return func(s *subject) bool { return slices.Contains(outcomes, s.outcome) }
	}
	switch status {
	case "late":
		return term{t, rises | outcome | afterthought, func(s *subject) bool { return s.late }}
	case "warn":
		return term{t, rises | outcome | alarm, func(s *subject) bool { return s.warned }}
	case "pending":
		return term{t, outcome | alarm, among(attr.Pending, attr.Unanswered, attr.Abandoned)}
	case "unanswered":
		// It is no alarm: a call that hangs may yet be answered.
		return term{t, outcome, func(s *subject) bool { return s.unanswered }}
	case "err":
		return term{t, outcome, among(attr.Error)}
	default:
		return term{t, outcome, among(status)}
	}
}

func (p *parser) comparison(t token, name, rest string, valueAt int) (term, error) {
	value := strings.TrimLeft(rest, "<>=:")
	orders, known := map[string][]int{">": {1}, ">=": {0, 1}, "<": {-1}, "<=": {-1, 0}}[strings.TrimPrefix(strings.TrimSuffix(rest, value), ":")]
	if !known {
		return term{}, p.errorAt(t.offset, "write this term as %s, with >, >=, < or <=", example(name))
	}
	if name == "duration" {
		d, err := time.ParseDuration(strings.ToLower(value))
		if err != nil {
			return term{}, p.errorAt(valueAt, "%q is not a duration such as 500ms or 2s", value)
		}
		return term{t, outcome, func(s *subject) bool { return s.timed && slices.Contains(orders, cmp.Compare(s.duration, d)) }}, nil
	}
	n, err := humanize.ParseBytes(value)
	if err != nil || strings.Contains(value, ",") {
		return term{}, p.errorAt(valueAt, "%q is not a size such as 200, 64KiB or 1MB", value)
	}
	return term{t, outcome, func(s *subject) bool { return s.size > 0 && slices.Contains(orders, cmp.Compare(uint64(s.size), n)) }}, nil
}

// freeText also looks for the words as JSON spells them.
func freeText(words string) func(*subject) bool {
	var quoted strings.Builder
	enc := json.NewEncoder(&quoted)
	enc.SetEscapeHTML(false)
	_ = enc.Encode(words) // a string always encodes
	plain, inJSON := glob.Compile(words, false), glob.Compile(quoted.String()[1:quoted.Len()-len("\"\n")], false)
	return func(s *subject) bool {
		return slices.ContainsFunc(s.texts, func(text string) bool {
			return plain(text) || strings.Contains(text, `\`) && (inJSON(text) || plain(unescaped(text)))
		})
	}
}

var escapes = regexp.MustCompile(`(?:\\u[0-9a-fA-F]{4})+|\\/`)

// unescaped undoes the escapes that a writer of JSON is free to make.
func unescaped(s string) string {
	return escapes.ReplaceAllStringFunc(s, func(escape string) string { return gjson.Parse(`"` + escape + `"`).Str })
}

func argument(path, value string) func(*subject) bool {
	var steps []string
	for _, step := range strings.FieldsFunc(path, func(r rune) bool { return r == '.' || r == '[' || r == ']' }) {
		steps = append(steps, gjson.Escape(step))
	}
	matches := glob.Compile(value, true)
	return func(s *subject) bool {
		found := gjson.Get(s.arguments, strings.Join(steps, "."))
		fits := func(v gjson.Result) bool {
			return matches(v.String()) || v.Type == gjson.Null && value == "null" || v.Type == gjson.String && v.Str == value
		}
		return found.Exists() && (value == "*" || fits(found) || found.IsArray() && slices.ContainsFunc(found.Array(), fits))
	}
}
