// Package resend sends recorded calls to a live server, and says how the answers differ.
package resend

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/mcpotel/mcpotel/internal/analysis/redact"
	"github.com/mcpotel/mcpotel/internal/app/client"
	"github.com/mcpotel/mcpotel/internal/base/jsonvalue"
	"github.com/mcpotel/mcpotel/internal/base/secret"
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/finding"
	"github.com/mcpotel/mcpotel/internal/wire/jsonrpc"
	"github.com/mcpotel/mcpotel/internal/wire/mcp"
)

// The values of Result.Verdict.
const (
	Same    = "same"
	Differs = "differs"
	Skipped = "skipped"
)

// Result is what came of one operation.
type Result struct {
	Name    string `json:"name"`
	Verdict string `json:"verdict"`
	// Reason is why it was skipped, or has no answer.
	Reason string `json:"reason,omitempty"`
	File   string `json:"file"`
	finding.Lines
	// Differences are the first few of Count.
	Differences []Difference `json:"differences,omitempty"`
	Count       int          `json:"difference_count,omitempty"`
}

// Difference has scrubbed excerpts.
type Difference struct {
	Path   string `json:"path"`
	Before string `json:"before"`
	After  string `json:"after"`
}

// Sender plays a Plan.
type Sender struct {
	*Plan
	// Ignored are the parts of results that are not compared.
	Ignored  []jsonvalue.Path
	Scrubber *redact.Scrubber
	// Otherwise answers the questions that the recording cannot.
	Otherwise func(client.Question) string
	// Withheld are the names, as Unsafe gives them, that are not sent.
	Withheld []string

	current *step
	// carried gives the live cursor or task id for a recorded one. Cursors go by their method.
	carried map[[2]string]string
}

// Answer is a client.Options.Answer.
func (s *Sender) Answer(q client.Question) string {
	if found := s.answerFor(cmp.Or(s.current, new(step)).id, q); found != "" && !strings.Contains(found, secret.Mask) {
		return found
	}
	return s.Otherwise(q)
}

var harmless = []string{
	mcp.Ping, mcp.ListTools, "prompts/list", mcp.GetPrompt, "resources/list", "resources/templates/list", mcp.ReadResource, "resources/subscribe",
	"resources/unsubscribe", "completion/complete", "logging/setLevel", mcp.TaskGet, mcp.TaskResult, "tasks/list",
}

// Unsafe names the calls that may change something, going by what the live server says of its tools.
func (p *Plan) Unsafe(tools func() map[string]gjson.Result) (names []string) {
	for _, s := range p.steps {
		safe := slices.Contains(harmless, s.method) || s.method == mcp.CallTool && tools()[s.tool].Get("annotations.readOnlyHint").Type == gjson.True
		if !safe && !slices.Contains(names, s.name) {
			names = append(names, s.name)
		}
	}
	return names
}

// Run sends the operations of a session one after another, and tells of each.
func (s *Sender) Run(ctx context.Context, c *client.Client, session *Session, tell func(*Result)) {
	if s.carried == nil {
		s.carried = map[[2]string]string{}
	}
	for _, step := range session.steps {
		r := &Result{Name: step.name, Verdict: Skipped, File: step.file, Lines: step.lines}
		params := s.carry(step)
		switch {
		case ctx.Err() != nil:
			return
		case slices.Contains(s.Withheld, step.name):
			r.Reason = "it is not marked read-only"
		case strings.Contains(params, secret.Mask):
			r.Reason = "its params were scrubbed or cut"
		case c.Gone() != nil:
			r.Verdict, r.Reason = Differs, "it was not sent: "+c.Gone().Error()
		default:
			s.current = step
			s.send(ctx, c, params, r)
		}
		tell(r)
	}
}

// carry puts in the live cursor, and the live id of any task that an earlier call made.
func (s *Sender) carry(step *step) string {
	params := step.params
	if cursor := gjson.Get(params, "cursor"); cursor.Exists() {
		if live, known := s.carried[[2]string{step.method, cursor.Str}]; known {
			params, _ = sjson.Set(params, "cursor", live) // it fails only for an empty path
		}
	}
	for recorded, live := range s.carried {
		// A short id could be any other value too.
		if recorded[0] == "" && gjson.Get(params, "taskId").Str == recorded[1] {
			params, _ = sjson.Set(params, "taskId", live)
		} else if recorded[0] == "" && len(recorded[1]) >= 8 {
			params = strings.ReplaceAll(params, jsonvalue.Spell(recorded[1]), jsonvalue.Spell(live))
		}
	}
	return params
}

func (s *Sender) send(ctx context.Context, c *client.Client, params string, r *Result) {
	step := s.current
	live, err := c.Send(ctx, c.Request(step.method, params), !step.taskKilled)
	if recorded := s.tasks[step.id]; recorded != "" && live.Task != "" {
		s.carried[[2]string{"", recorded}] = live.Task
	}
	if r.Verdict = Same; step.taskKilled && live.Task != "" {
		if live, err = c.Send(ctx, c.Request(mcp.TaskCancel, `{"taskId":`+jsonvalue.Spell(live.Task)+"}"), false); err == nil {
			return
		}
	}
	was := jsonrpc.Parse(step.response)
	switch {
	case was.Raw == "" && err != nil && step.failedAlike(err, c.Gone() != nil):
		r.Reason = "as then: " + s.Scrubber.Text(err.Error())
	case err != nil:
		r.Verdict, r.Reason = Differs, s.Scrubber.Text(err.Error())
	case was.Raw == "" && step.outcome == attr.OK:
		r.Reason = "it succeeded, but the recording has no result to compare"
		if result, rpcError := client.Final(live.Replies[0], live.Task != ""); rpcError.Exists() || result.Get("isError").Bool() {
			r.Verdict, r.Reason = Differs, "it now fails"
		}
	case was.Raw == "":
		r.Verdict, r.Reason = Differs, "it is answered now, and then was "+describe(step)
	default:
		is := live.Replies[0]
		if before, after := was.Result.Get("nextCursor"), is.Result.Get("nextCursor"); before.Exists() && after.Exists() {
			s.carried[[2]string{step.method, before.Str}] = after.Str
		}
		s.compare(essence(&was, step.isTask), essence(is, live.Task != ""), r)
	}
}

// failedAlike reports whether a call that had no answer then has none for the same reason.
func (s *step) failedAlike(err error, serverGone bool) bool {
	refusal, refused := errors.AsType[*client.Refusal](err)
	switch {
	case s.cause == attr.ConnectionLost || s.cause == attr.Unreachable:
		return !errors.Is(err, client.ErrTimeout) && (!refused || refusal.Status == http.StatusBadGateway)
	case refused || s.status >= 400:
		return refused && int64(refusal.Status) == s.status
	case s.cause == attr.ServerExit:
		return serverGone
	default:
		return s.outcome != attr.OK && !serverGone
	}
}

func describe(s *step) string {
	if s.status >= 400 {
		return fmt.Sprint("refused with HTTP ", s.status)
	}
	return map[bool]string{true: "ended by an error", false: s.outcome}[s.outcome == attr.Error]
}

// essence is a reply without what may differ from one session, or one revision, to the next.
func essence(reply *jsonrpc.Message, isTask bool) string {
	result, rpcError := client.Final(reply, isTask)
	if rpcError.Exists() {
		return `{"error":` + rpcError.Raw + "}"
	}
	var members []string
	for key, value := range result.All() {
		switch {
		case !result.IsObject():
			return `{"result":` + cmp.Or(result.Raw, "null") + "}"
		case slices.Contains([]string{"_meta", "resultType", "ttlMs", "cacheScope"}, key.Str), key.Str == "isError" && !value.Bool(), value.Type == gjson.Null:
		case key.Str == "nextCursor":
			members = append(members, `"nextCursor":"(a cursor)"`)
		default:
			members = append(members, key.Raw+":"+value.Raw)
		}
	}
	return `{"result":{` + strings.Join(members, ",") + "}}"
}

func (s *Sender) compare(before, after string, r *Result) {
	for recorded, live := range s.carried {
		if recorded[0] == "" && len(recorded[1]) >= 8 {
			before = strings.ReplaceAll(before, recorded[1], strings.Trim(jsonvalue.Spell(live), `"`))
		}
	}
	differences := func(before, after string) *jsonvalue.Comparison {
		sides := [2]any{jsonvalue.Decode(before), jsonvalue.Decode(after)}
		for _, path := range s.Ignored {
			for _, side := range sides {
				append(jsonvalue.Path{"*"}, path...).Remove(side)
			}
		}
		c := &jsonvalue.Comparison{Same: jsonvalue.Masked}
		c.Compare(sides[0], sides[1])
		return c
	}
	found := differences(before, after)
	if r.Count = found.Count; r.Count == 0 {
		return
	}
	r.Verdict = Differs
	s.Scrubber.Within([]string{"params"}, s.current.params) // an answer may repeat a secret of its request
	for _, d := range found.Shown(differences(s.Scrubber.Message(before), s.Scrubber.Message(after))) {
		r.Differences = append(r.Differences, Difference(d))
	}
}
