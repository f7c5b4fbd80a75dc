package mcpcallprocessor

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/mcpotel/mcpotel/internal/analysis/telemetry"
	"github.com/mcpotel/mcpotel/internal/base/ids"
	"github.com/mcpotel/mcpotel/internal/base/secret"
	"github.com/mcpotel/mcpotel/internal/base/text"
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/finding"
	"github.com/mcpotel/mcpotel/internal/model/spans"
	"github.com/mcpotel/mcpotel/internal/wire/frame"
	"github.com/mcpotel/mcpotel/internal/wire/jsonrpc"
	"github.com/mcpotel/mcpotel/internal/wire/mcp"
)

// newCall reads a request or notification. It copies what it keeps, but for the payload.
func (s *session) newCall(m *message) *callState {
	c := &callState{
		at: m.at, dir: m.dir, id: m.ID, method: text.Name(m.Method), version: s.client.negotiatedVersion,
		batch: m.line.Batch, size: m.size, exchange: s.exchange, lastHeard: m.at.time,
		spanID: s.spanID(m.at, attr.KindCall), corrupt: m.corrupt(), backfilled: m.at.seq < s.latest.seq,
	}
	if version := m.Version.String(); version != "2.0" {
		c.jsonrpcVersion = text.Name(version)
	}
	if c.version == "" && c.exchange != nil {
		c.version = text.Name(c.exchange.request.Headers.Get("Mcp-Protocol-Version"))
	}
	var meta, arguments gjson.Result
	for name, value := range m.Params.All() {
		switch {
		case name.Str == "_meta":
			meta = value
		case name.Str == "arguments":
			arguments = value
		case name.Str == "name" && (c.method == mcp.CallTool || c.method == mcp.GetPrompt):
			c.target = text.Name(value.Str)
		case name.Str == "uri" && mcp.HasResourceURI(c.method):
			c.uri = secret.URL(text.Clip(value.Str, text.ExcerptSource))
		case name.Str == "taskId":
			c.taskID = text.Name(value.Str)
		case name.Str == "clientInfo" && c.method == mcp.Initialize:
			s.meetClient(value)
		}
	}
	if meta.Exists() {
		c.progressToken = jsonrpc.IDOf(meta.Get("progressToken"))
		if version := meta.Get(mcp.MetaProtocolVersion).Str; version != "" {
			if c.version = text.Name(version); c.method != mcp.Discover && c.dir == frame.ToServer {
				s.client.claimedVersion = c.version
			}
		}
		c.wantsLogs = meta.Get(mcp.MetaLogLevel).Exists()
		s.meetClient(meta.Get(mcp.MetaClientInfo))
	}
	if c.version == "" && c.dir == frame.ToClient {
		c.version = s.client.claimedVersion
	}
	if m.whole() {
		c.request, c.arguments = m.Raw, arguments.Raw
	}
	c.place = s.placeCall(c, meta)
	c.flaw = s.flawFinding(m, c)
	return c
}

func (s *session) meetClient(info gjson.Result) {
	if name := info.Get("name").Str; name != "" && name != s.client.name {
		s.client.name = text.Name(name)
	}
}

func (s *session) takeRequest(m *message) {
	if m.Method == mcp.Initialize {
		s.endProbes(m.at)
		s.client.claimedVersion = ""
	}
	c := s.newCall(m)
	if s.client.calls.open.Len() >= s.config.MaxOpenCalls {
		s.evictOldest(m.at)
	}
	if s.heldBytes+len(c.request) > s.config.MaxHeldBytes {
		s.meter.Dropped(telemetry.Payloads, 1)
		c.digest, c.request, c.arguments = ids.Short(c.name(), c.arguments), "", ""
	} else if c.batch { // or one small request would keep its whole line in memory
		c.request, c.arguments = strings.Clone(c.request), strings.Clone(c.arguments)
	}
	s.heldBytes += len(c.request)
	s.addToExchange(c)
	s.client.calls.add(c)
	s.holdRoot(c)
	if c.backfilled {
		s.claimEarlyReply(c)
	}
}

// endProbes closes a server/discover that was met with silence. That is how a client learns to use initialize.
func (s *session) endProbes(at moment) {
	if c := front(&s.client.calls.open); c != nil && c.method == mcp.Discover && c.at.seq < at.seq {
		span := s.finish(c, at, attr.Cancelled)
		s.withdrawHung(c, span, at, "was not answered, and the client fell back to initialize")
		c.cancelledAt = at.time
		s.client.calls.rememberCancelled(c)
	}
}

func (s *session) evictOldest(at moment) {
	c := front(&s.client.calls.open)
	span := s.finish(c, at, attr.Evicted)
	s.client.calls.forget(c)
	s.evicted++
	s.meter.Evicted(telemetry.Calls, true)
	s.tally.Say(finding.Evicted, "", "", c.at.lines(), "", func() string {
		return fmt.Sprintf("more than %d calls were open at once, so the oldest was given up; raise max_open_calls", s.config.MaxOpenCalls)
	}).Attach(span)
}

func (s *session) takeNotification(m *message) {
	n := s.newCall(m)
	kind := attr.KindNotification
	var about *callState
	switch n.method {
	case mcp.Progress:
		kind, about = attr.KindProgress, s.progress(m)
	case mcp.Cancelled:
		about = s.cancel(m)
	}
	if about != nil {
		n.place = about.childPlacement()
		if n.version == "" {
			n.version = about.version
		}
	}
	attrs := s.callSpan(n, kind, n.at).Attributes()
	if about == nil && m.dir == frame.ToClient && kind != attr.KindProgress && n.method != mcp.Cancelled {
		about = s.cause(m)
	}
	if about != nil {
		attrs.PutInt(attr.AboutFrame, about.at.seq)
		attrs.PutStr(attr.AboutMethod, about.method)
		spans.PutStr(attrs, attr.AboutRequest, about.request)
	}
}

// cause finds the request that asked for a server's notification.
func (s *session) cause(m *message) *callState {
	if x := s.exchange; x != nil {
		if len(x.calls) == 1 {
			return x.calls[0]
		}
		return nil
	}
	if m.Method != mcp.Log {
		return s.client.calls.find(frame.ToServer, jsonrpc.IDOf(m.Params.Get("_meta."+mcp.MetaSubscriptionID)), m.at.seq)
	}
	// On stdio, any request with a level may be the source, and what was cancelled may still be at work.
	for e := s.client.calls.open.Front(); e != nil && s.client.claimedVersion != ""; e = e.Next() {
		if c := e.Value.(*callState); c.wantsLogs {
			return c
		}
	}
	if i := slices.IndexFunc(s.client.calls.cancelled, func(c *callState) bool { return c.wantsLogs }); i >= 0 {
		return s.client.calls.cancelled[i]
	}
	return nil
}

func (s *session) progress(m *message) *callState {
	token := jsonrpc.IDOf(m.Params.Get("progressToken"))
	c := s.client.calls.byToken[callKey{m.dir.Reverse(), string(token)}]
	if own := s.exchange.onlyCall(); own != nil && own.progressToken == token && m.dir == frame.ToClient {
		c = own // clients without a session may well use the same token
	}
	if c == nil {
		return nil
	}
	c.progressCount++
	s.client.calls.markHeard(c, m.at.time)
	c.addEvent(event{
		name: attr.ProgressEvent, time: m.at.time, text: text.Clip(m.Params.Get("message").Str, text.ExcerptSource),
		value: m.Params.Get("progress").Float(), total: m.Params.Get("total").Float(),
	})
	return c
}

func (s *session) cancel(m *message) *callState {
	id := jsonrpc.IDOf(m.Params.Get("requestId"))
	if id == "" {
		return nil
	}
	c := s.client.calls.find(m.dir, id, m.at.seq)
	if c == nil && m.dir == frame.ToClient {
		// A server ends a subscription by naming the client's id.
		if c = s.client.calls.find(frame.ToServer, id, m.at.seq); c != nil && c.method != mcp.Listen {
			return nil
		}
	}
	if c == nil || !c.isOpen() {
		return c
	}
	reason := m.Params.Get("reason").Str
	c.addEvent(event{name: attr.CancelledEvent, time: m.at.time, text: text.Clip(reason, text.ExcerptSource)})
	s.cancelCall(c, m.at, strings.TrimSuffix("the "+m.dir.Sender()+" cancelled it: "+text.Excerpt(reason), ": "))
	return c
}

func (s *session) cancelCall(c *callState, at moment, description string) {
	c.cancelledAt = at.time
	s.client.calls.rememberCancelled(c)
	if c.method == mcp.Listen {
		s.finish(c, at, attr.OK)
		return
	}
	span := s.finish(c, at, attr.Cancelled)
	if spans.Fail(span, attr.Cancelled, description); c.hung {
		s.verdict(ruleHung, c, at, fmt.Sprintf("had no answer for %s, and %s", c.elapsed(at), description)).Attach(span)
	}
}

// verdict is the one finding about a call's wait. Each replaces the one before.
func (s *session) verdict(rule finding.Rule, c *callState, at moment, predicate string) *finding.Finding {
	lines := c.at.lines()
	if rule == ruleSlow {
		lines.Last = at.line
	}
	return rule.Once(c.spanID.String(), c.tool(), lines, c.subjectWithID()+" "+predicate)
}
