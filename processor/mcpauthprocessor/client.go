package mcpauthprocessor

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/base/ids"
	"github.com/mcpotel/mcpotel/internal/base/text"
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/finding"
	"github.com/mcpotel/mcpotel/internal/model/spans"
	"github.com/mcpotel/mcpotel/internal/wire/frame"
	"github.com/mcpotel/mcpotel/internal/wire/mcp"
)

// What is remembered of one client. The oldest goes first.
const (
	maxTokens   = 64
	maxRefusals = 64
	maxSubjects = 256
)

// client is one client's attempts to get in.
type client struct {
	*session
	retryThreshold int64
	tokens         []*token
	open           []*refusal
	// latestPeer is the number of its latest connection to the server.
	latestPeer int64
	// generation keeps a fault that comes back apart from the one that was overcome.
	generation int
}

// token is a credential that a client has sent.
type token struct {
	frame.Credential
	clientNumber int64
	clientName   string
	accepted     bool
	// workedFor holds what it has been good for, and refused how often it has been turned away since.
	workedFor map[string]bool
	refused   map[string]*streak
}

type streak struct {
	count int64
	first finding.Lines
	last  time.Time
}

// refusal is one that the client may yet overcome.
type refusal struct {
	finding.Finding
	verdict
	subject, fingerprint, holder, clientName string
	// scopes are those of the refused JWT.
	scopes                   []string
	clientNumber, latestPeer int64
	// span is a child of the refused one, for news that comes without a span of its own.
	span ptrace.Span
}

func (c *client) take(x *exchange) {
	c.latestPeer = max(c.latestPeer, x.ClientNumber())
	switch {
	case x.Metadata() != "":
		c.takeMetadata(x)
	case strings.Contains(x.request.URL, "/.well-known/") && !mcp.IsRefusal(x.HTTPStatus()):
	case mcp.IsRefusal(x.HTTPStatus()):
		c.refuse(x)
	default:
		if v, ok := judgeTokenInURL(x); ok {
			c.report(x, v)
		}
		if x.HTTPStatus()/100 == 2 {
			c.accept(x)
		}
	}
}

func (c *client) tokenOf(x *exchange) *token {
	if i := slices.IndexFunc(c.tokens, func(t *token) bool { return t.Fingerprint == x.fingerprint() }); i >= 0 {
		c.tokens[i].clientNumber, c.tokens[i].clientName = x.ClientNumber(), x.Client() // clients may share one
		return c.tokens[i]
	}
	t := &token{Credential: *x.credential, clientNumber: x.ClientNumber(), clientName: x.Client(), workedFor: map[string]bool{}, refused: map[string]*streak{}}
	c.tokens = append(c.tokens[max(0, len(c.tokens)+1-maxTokens):], t)
	return t
}

func (c *client) report(x *exchange, v verdict) *finding.Finding {
	group := fmt.Sprint(x.RunID(), x.ClientNumber(), v.group, c.generation)
	if v.rule != ruleTokenInURL && v.rule != ruleResourceMismatch {
		group += x.fingerprint()
	}
	f := c.tally.Say(v.rule, group, x.Tool(), x.Lines(), v.sample, func() string { return v.message })
	f.Attach(x.Span.Span)
	return f
}

func (c *client) refuse(x *exchange) {
	x.markStep(attr.StepRefused)
	r := readResponse(x)
	for _, field := range r.fields {
		spans.PutStr(x.Attributes(), attr.AuthChallenge, text.Clip(strings.TrimPrefix(x.AuthChallenge()+", "+field, ", "), text.ExcerptSource))
	}
	v := c.judge(x, r)
	if s := c.countRefusal(x, v, r.arrived); s != nil && s.count >= c.retryThreshold {
		lines := finding.Lines{First: s.first.First, Last: x.Lines().Last}
		f := ruleRetryLoop.Once(fmt.Sprint(c.tally.Scope, x.fingerprint(), v.group, s.first), x.Tool(), lines,
			fmt.Sprintf("the client has sent the same refused credential %d times, which cannot succeed. It should stop, and act on the cause: %s", s.count, v.message))
		f.Count = s.count
		f.Attach(x.Span.Span)
		return
	}
	f := c.report(x, v)
	if v.ifOvercome == "" {
		return
	}
	c.open = slices.DeleteFunc(c.open, func(earlier *refusal) bool { return earlier.ID == f.ID })
	c.open = append(c.open[max(0, len(c.open)+1-maxRefusals):], &refusal{
		Finding: *f, verdict: v, subject: x.subject(), fingerprint: x.fingerprint(), holder: x.holder(), clientName: x.Client(), scopes: x.scopes(),
		clientNumber: x.ClientNumber(), latestPeer: c.latestPeer, span: childOf(x.Span.Span),
	})
}

// countRefusal returns nil where sending the same again is no fault.
func (c *client) countRefusal(x *exchange, v verdict, arrived time.Time) *streak {
	if x.credential == nil || v.rule == ruleNonce || v.rule == ruleLogin {
		return nil
	}
	t, about := c.tokenOf(x), ""
	if x.HTTPStatus() == http.StatusForbidden { // it may still be good for other things
		if about = x.attempt(); v.rule == ruleForbidden {
			about += fmt.Sprintf(" %x", x.ArgumentsKey())
		}
	}
	s := t.refused[about]
	if s == nil {
		if s = (&streak{first: x.Lines()}); len(t.refused) < maxSubjects {
			t.refused[about] = s
		}
	}
	if x.Start().Before(s.last) { // it was on its way before the client could know
		return nil
	}
	s.count, s.last = s.count+1, arrived
	return s
}

func (c *client) accept(x *exchange) {
	t := c.tokenOf(x)
	delete(t.refused, "")
	delete(t.refused, x.attempt())
	if len(t.workedFor) < maxSubjects {
		t.workedFor[x.subject()] = true
	}
	news := !t.accepted
	c.open = slices.DeleteFunc(c.open, func(r *refusal) bool {
		if !r.overcomeBy(x) {
			return false
		}
		r.Severity, r.Message = finding.Info, r.ifOvercome
		r.Attach(x.Span.Span)
		news = true
		c.generation++
		return true
	})
	if t.accepted = true; news {
		x.markStep(attr.StepAccepted)
	}
}

func (r *refusal) overcomeBy(x *exchange) bool {
	sameClient := (x.ClientNumber() == r.clientNumber || x.ClientNumber() > r.latestPeer && x.mayBeFrom(r.clientName)) && (r.holder == "" || x.holder() == "" || r.holder == x.holder())
	if !sameClient || x.fingerprint() == r.fingerprint || x.EndTimestamp() < r.span.EndTimestamp() {
		return false
	}
	if scopes := x.scopes(); r.rule == ruleScope && scopes != nil && r.scopes != nil {
		return len(missingFrom(r.scopes, scopes)) > 0 && (x.subject() == r.subject || len(r.neededScopes) > 0 && len(missingFrom(scopes, r.neededScopes)) == 0)
	}
	return r.rule != ruleScope || x.subject() == r.subject
}

// close warns of the requests for a login that none followed.
func (c *client) reportMissingLogins(out ptrace.SpanSlice) {
	for _, r := range c.open {
		if r.rule == ruleLogin {
			r.Severity, r.Message = finding.Warn, r.subject+" was refused for want of a credential, and no login has followed. Log in, or give the client a token."
			span := out.AppendEmpty()
			r.span.MoveTo(span)
			r.Attach(span)
		}
	}
}

func childOf(refused ptrace.Span) ptrace.Span {
	span := ptrace.NewSpan()
	span.SetName("no login")
	span.SetKind(ptrace.SpanKindInternal)
	span.SetTraceID(refused.TraceID())
	span.SetParentSpanID(refused.SpanID())
	span.SetSpanID(ids.Span(refused.SpanID().String(), 0, attr.KindVerdict))
	span.SetStartTimestamp(refused.EndTimestamp())
	span.SetEndTimestamp(refused.EndTimestamp())
	span.Attributes().PutStr(attr.Kind, attr.KindVerdict)
	spans.Copy(refused, span, attr.RunID, attr.RunKey, attr.RunSource, attr.CallerTrace, attr.Client, attr.Peer, attr.FirstLine, attr.LastLine, attr.Excerpt)
	return span
}

// attempt is one client's try at one thing.
func (x *exchange) attempt() string { return fmt.Sprint(x.ClientNumber(), x.subject()) }
