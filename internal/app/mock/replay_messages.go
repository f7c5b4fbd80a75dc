package mock

import (
	"context"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/mcpotel/mcpotel/internal/base/jsonvalue"
	"github.com/mcpotel/mcpotel/internal/base/secret"
	"github.com/mcpotel/mcpotel/internal/wire/jsonrpc"
	"github.com/mcpotel/mcpotel/internal/wire/mcp"
)

// subscriptionIDPath is where a notification names its subscription.
const subscriptionIDPath = "params._meta." + mcp.MetaSubscriptionID

// phase says whether a message of the server's is sent ahead of the reply or after it.
type phase int

const (
	duringCall phase = iota
	afterCall
)

// sendDuring sends the messages that came ahead of the reply. It reports whether the request is still wanted.
func (r *replay) sendDuring(messages []*serverMessage) bool {
	for _, m := range messages {
		if wanted := r.keepTime(m.delay); !wanted {
			return false
		}
		r.sendServerMessage(m, duringCall)
		if r.wanted.Err() != nil {
			return false
		}
	}
	return true
}

// sendAfter sends the messages that followed the reply. It reports whether the client is still there.
func (r *replay) sendAfter(messages []*serverMessage) bool {
	r.wanted = r.connection
	if r.session.overHTTP {
		// The reply has ended the HTTP request, but these go on the session's own stream.
		r.wanted = context.WithoutCancel(r.connection)
	}

	for _, m := range messages {
		if wanted := r.keepTime(m.delay); !wanted {
			return false
		}
		r.sendServerMessage(m, afterCall)
	}
	return true
}

func (r *replay) send(raw string, when phase) {
	if when == duringCall {
		r.out.send(raw)
	} else {
		r.session.notify(raw)
	}
}

func (r *replay) sendServerMessage(recorded *serverMessage, when phase) {
	stored, err := r.mock.store.read(recorded.message)
	if err != nil {
		r.mock.opts.Note("leaving out a message of the server's: %v", err)
		return
	}

	m := &stored.Message
	switch {
	case m.Kind == jsonrpc.Request:
		r.ask(m, recorded.answer, when)
	case m.Method == mcp.Progress:
		r.sendProgress(m, when)
	case m.Method == mcp.Log && r.recordedLogLevel && !r.meta.Get(mcp.MetaLogLevel).Exists():
		// The server logged because the recorded request asked it to, and the live one does not.
	case recorded.subscription != nil:
		if live := r.session.subscription(recorded.subscription); live != nil {
			live.sendOnSubscription(m)
		}
	case r.isSubscription():
		r.sendOnSubscription(m)
	case gjson.Get(m.Raw, subscriptionIDPath).Exists():
		// It is for a subscription that the recording does not have.
	default:
		r.send(m.Raw, when)
	}
}

// sendProgress sends progress under the live token, unless the client gave none.
func (r *replay) sendProgress(m *jsonrpc.Message, when phase) {
	recordedToken := jsonrpc.IDOf(m.Params.Get("progressToken"))
	token := r.session.progressToken(recordedToken)
	// The session knows only the latest token, and equal requests may be replaying this call at once.
	if recordedToken == r.recordedToken {
		token = r.meta.Get("progressToken").Raw
	}

	if token != "" {
		r.send(setRaw(m.Raw, "params.progressToken", token), when)
	}
}

// sendOnSubscription sends a notification on the live subscription that r is, if that asked for it.
func (r *replay) sendOnSubscription(m *jsonrpc.Message) {
	filter := mcp.FilterOf(m.Method)
	if filter != "" && !mcp.Subscribes(r.live.Params, filter) {
		return
	}

	idPath := subscriptionIDPath
	if m.Method == mcp.Cancelled {
		idPath = "params.requestId"
	}
	r.out.send(setRaw(m.Raw, idPath, r.id()))
}

// ask sends a request of the server's. During a call it waits for the answer, if the recorded client gave one.
func (r *replay) ask(question *jsonrpc.Message, recordedAnswer messageRef, when phase) {
	id := r.session.reserveID(question.ID)
	if !r.mayAsk(question.Method, when) {
		return
	}
	raw := question.Raw
	if id != question.ID {
		raw = setRaw(raw, "id", string(id))
	}

	if when == afterCall || !recordedAnswer.exists() {
		r.send(raw, when)
		return
	}

	r.session.setWaiter(id, r)
	r.send(raw, when)
	r.out.pause(forever)
	select {
	case <-r.wanted.Done():
		r.session.setWaiter(id, nil)
	case answer := <-r.answers:
		if question.Method == mcp.Elicit {
			r.noteOtherAnswer(answer, recordedAnswer)
		}
	}
}

// mayAsk reports whether a server would send that request to the live client.
func (r *replay) mayAsk(method string, when phase) bool {
	// From 2026-07-28 a server sends no requests.
	if r.isModern() {
		return false
	}
	capability := capabilityFor(method)
	if capability == "" || r.session.hasCapability(capability) {
		return true
	}
	// A client that cannot answer is asked only what the call's result depends on.
	return when == duringCall && method != mcp.ListRoots
}

// capabilityFor is what a client must declare to be sent a request, or "".
func capabilityFor(method string) string {
	switch method {
	case mcp.ListRoots:
		return "roots"
	case mcp.Sample:
		return "sampling"
	case mcp.Elicit:
		return "elicitation"
	default:
		return ""
	}
}

// noteOtherAnswer tells the user if an elicitation was answered otherwise than in the recording.
func (r *replay) noteOtherAnswer(answer string, recordedAnswer messageRef) {
	recorded, _ := r.mock.store.read(recordedAnswer) // only the note depends on it
	if strings.Contains(recorded.Raw, secret.Mask) {
		return
	}
	if jsonvalue.Hash(gjson.Get(answer, "result")) != jsonvalue.Hash(recorded.Result) {
		r.mock.opts.Note("the client's answer to a question of %s is not the recorded one; "+
			"the result will be the recorded one all the same", subjectOf(r.live))
	}
}
