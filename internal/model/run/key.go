// Package run decides which run and trace a call belongs to, and sums runs up.
package run

import (
	"fmt"
	"strconv"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"

	"github.com/mcpotel/mcpotel/internal/base/ids"
	"github.com/mcpotel/mcpotel/internal/base/text"
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/call"
	"github.com/mcpotel/mcpotel/internal/wire/frame"
)

// The sources of a run key, strongest first.
const (
	Named        = "named"
	Conversation = "conversation"
	Process      = "process"
	HTTPClient   = "http_client"
	Session      = "session"
)

// ConversationEnv is the variable in which Claude Code gives its servers the conversation id.
const ConversationEnv = "CLAUDE_CODE_SESSION_ID"

// Key identifies a run.
type Key struct {
	ID     string
	Source string
	// Value is the key as a person would name it.
	Value string
}

func newKey(source, identity, value string) Key {
	return Key{ids.Short(source, identity), source, text.Name(value)}
}

// Put names the run in a span's attributes.
func (k Key) Put(m pcommon.Map) {
	m.PutStr(attr.RunID, k.ID)
	m.PutStr(attr.RunKey, k.Value)
	m.PutStr(attr.RunSource, k.Source)
}

// KeyOf is the run that a span names.
func KeyOf(c call.Span) Key {
	return Key{ID: c.RunID(), Source: c.RunSource(), Value: c.RunKey()}
}

// OfConversation is the run of a host's conversation, on the wire and in its transcript.
func OfConversation(id string) Key { return newKey(Conversation, id, id) }

// OfHTTPClient is the run of the client that began with this exchange of a session.
func OfHTTPClient(session string, exchange int64, name string) Key {
	return newKey(HTTPClient, session+strconv.FormatInt(exchange, 10)+" "+name, name)
}

// OfSession is the run of whatever in a session names no conversation of its own.
func OfSession(session string, h *frame.Header) Key {
	switch {
	case h.Run != "":
		return newKey(Named, h.Run, h.Run)
	case h.Conversation != "":
		return OfConversation(h.Conversation)
	case h.Client.ID != "":
		return newKey(Process, h.Client.ID, fmt.Sprintf("%s[%d]", h.Client.Name, h.Client.PID))
	default:
		return newKey(Session, session, session)
	}
}

// OfCall is the run of a call in a session whose own run is k.
func (k Key) OfCall(host HostIDs) Key {
	if k.Source == Named || host.Conversation == "" {
		return k
	}
	return OfConversation(host.Conversation)
}

// TurnTrace is the trace of one turn of the run.
func (k Key) TurnTrace(turn string) [16]byte { return ids.Trace(k.ID, "turn", turn) }

// HourTrace is the trace of the run at a time, and when that trace ends.
// A new one starts each hour of the client's life, so that none grows for days.
func (k Key) HourTrace(clientStarted, at time.Time) (id [16]byte, ends time.Time) {
	hours := max(0, at.Sub(clientStarted)/time.Hour)
	return ids.Trace(k.ID, "hour", strconv.FormatInt(int64(hours), 10)), clientStarted.Add((hours + 1) * time.Hour)
}
