// Package resend sends recorded calls to a live server, and says how the answers differ.
//
// A [Plan] is built from the spans of a recording. It has a step for each operation, which is a call
// with its rounds and polls, and it has the answers that the recorded client gave to the server's
// questions. A [Sender] then sends the steps of each recorded [Session] in order. It answers questions
// from the plan, replaces recorded cursors and task ids with the live server's, and compares each live
// reply with the recorded one.
package resend

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"go.opentelemetry.io/collector/pdata/pcommon"

	"github.com/mcpotel/mcpotel/internal/analysis/redact"
	"github.com/mcpotel/mcpotel/internal/app/client"
	"github.com/mcpotel/mcpotel/internal/base/jsonvalue"
	"github.com/mcpotel/mcpotel/internal/base/secret"
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/call"
	"github.com/mcpotel/mcpotel/internal/wire/jsonrpc"
	"github.com/mcpotel/mcpotel/internal/wire/mcp"
)

// The values of Result.Verdict.
const (
	Same    = "same"
	Differs = "differs"
	Skipped = "skipped"
)

// Result is what came of sending one operation again.
type Result struct {
	Name    string `json:"name"`
	Verdict string `json:"verdict"`
	// Reason says why the operation was skipped, or why there were no two replies to compare.
	Reason string `json:"reason,omitempty"`
	// File and Lines are where the operation was recorded.
	File string `json:"file"`
	call.Lines
	// Differences are the first few of Count.
	Differences []Difference `json:"differences,omitempty"`
	Count       int          `json:"difference_count,omitempty"`
}

func (r *Result) judge(verdict, reason string) {
	r.Verdict = verdict
	r.Reason = reason
}

// Difference is one place where the replies differ, with a scrubbed excerpt of each.
type Difference struct {
	Path   string `json:"path"`
	Before string `json:"before"`
	After  string `json:"after"`
}

// Sender carries out a Plan.
type Sender struct {
	*Plan
	// Ignored are the parts of results that are not compared.
	Ignored []jsonvalue.Path
	// Scrubber masks the secrets in what a Result quotes.
	Scrubber *redact.Scrubber
	// Fallback answers the questions that the recording cannot.
	Fallback func(client.Question) string
	// Withheld are the names, as Unsafe gives them, of the operations that must not be sent.
	Withheld []string

	// current is the operation that was last sent, whose questions Answer gets.
	current pcommon.SpanID
	handles handles
}

// Answer is a client.Options.Answer. It gives the recorded answer, unless that was scrubbed.
func (s *Sender) Answer(q client.Question) string {
	recorded := s.takeAnswer(s.current, q)
	if recorded == "" || strings.Contains(recorded, secret.Mask) {
		return s.Fallback(q)
	}
	return recorded
}

// Run sends the operations of a session one after another, and reports on each.
func (s *Sender) Run(ctx context.Context, c *client.Client, session *Session, report func(*Result)) {
	for _, step := range session.steps {
		if ctx.Err() != nil {
			return
		}

		r := &Result{Name: step.name, File: step.file, Lines: step.lines}
		params := s.handles.inParams(step.method, step.params)
		switch {
		case slices.Contains(s.Withheld, step.name):
			r.judge(Skipped, "it is not marked read-only")
		case step.requestIsCut || strings.Contains(params, secret.Mask):
			r.judge(Skipped, "its params were scrubbed or cut")
		case c.Gone() != nil:
			r.judge(Differs, "it was not sent: "+c.Gone().Error())
		default:
			s.send(ctx, c, step, params, r)
		}
		report(r)
	}
}

// send sends a step with some params, and judges it in r.
func (s *Sender) send(ctx context.Context, c *client.Client, step *step, params string, r *Result) {
	s.current = step.id
	follow := client.FollowTask
	if step.cancelledTask() {
		follow = client.LeaveTask
	}

	live, err := c.Send(ctx, c.Request(step.method, params), follow)
	s.handles.addTask(s.taskIDs[step.id], live.Task)

	if step.cancelledTask() && live.Task != "" {
		cancel := c.Request(mcp.TaskCancel, `{"taskId":`+jsonvalue.Spell(live.Task)+"}")
		live, err = c.Send(ctx, cancel, client.LeaveTask)
		if err == nil {
			r.judge(Same, "")
			return
		}
	}

	hadReply := step.response != ""
	switch {
	case err != nil && !hadReply && step.failedAlike(err, c):
		r.judge(Same, "as then: "+s.Scrubber.Text(err.Error()))
	case err != nil:
		r.judge(Differs, s.Scrubber.Text(err.Error()))
	case !hadReply:
		r.judge(step.judgeWithoutReply(live))
	default:
		recorded := jsonrpc.Parse(step.response)
		s.handles.addCursor(step.method, &recorded, live.Replies[0])
		s.compare(step, normalize(&recorded, step.isTask), normalize(live.Replies[0], live.Task != ""), r)
	}
}

// failedAlike reports whether a call that had no reply then has none now for the same reason.
func (s *step) failedAlike(err error, c *client.Client) bool {
	refusal, isHTTPError := errors.AsType[*client.HTTPError](err)
	serverIsGone := c.Gone() != nil

	switch {
	case s.errorType == attr.ConnectionLost || s.errorType == attr.Unreachable:
		if isHTTPError {
			// That is how the shim tells of a server that it cannot reach.
			return refusal.Status == http.StatusBadGateway
		}
		return !errors.Is(err, client.ErrTimeout)
	case isHTTPError || s.gotHTTPError():
		return isHTTPError && int64(refusal.Status) == s.httpStatus
	case s.errorType == attr.ServerExit:
		return serverIsGone
	default:
		return s.outcome != attr.OK && !serverIsGone
	}
}

// judgeWithoutReply judges a live reply where the recording has none to compare it with.
func (s *step) judgeWithoutReply(live client.Outcome) (verdict, reason string) {
	if s.outcome != attr.OK {
		return Differs, "it is answered now, and then was " + s.describeEnding()
	}
	if live.Failed() {
		return Differs, "it now fails"
	}
	return Same, "it succeeded, but the recording has no result to compare"
}

func (s *step) describeEnding() string {
	switch {
	case s.gotHTTPError():
		return fmt.Sprintf("refused with HTTP %d", s.httpStatus)
	case s.outcome == attr.Error:
		return "ended by an error"
	default:
		return s.outcome
	}
}
