package mock

// A replay answers one live request as the server answered a recorded call. It sends the server's
// messages that came during the call, ends the call as it ended then, sends the messages that came
// after, and last crashes if the server did. Each message keeps its recorded bytes, but for the values
// that the client chose: the request's id, its progress token and its subscription's id.
//
//	recorded                              live
//	> id 4, progressToken 9               > id "a", progressToken "p"
//	< progress, progressToken 9           < progress, progressToken "p"
//	< id 4, result                        < id "a", result
//	< notifications/tools/list_changed    < notifications/tools/list_changed
//
// No time passes between them unless Options.Realtime is set. But a call that hung hangs again, and
// a reply that came after a cancellation waits for the live client's, or for its recorded time.

import (
	"context"
	"fmt"
	"math"
	"net/http"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/mcpotel/mcpotel/internal/wire/jsonrpc"
	"github.com/mcpotel/mcpotel/internal/wire/mcp"
)

// forever is the length of a wait that only the client can end.
const forever = time.Duration(math.MaxInt64)

// replay is the answering of one live request or notification.
type replay struct {
	mock    *Mock
	session *session
	out     responder

	live *jsonrpc.Message
	// meta is the _meta of its params.
	meta    gjson.Result
	started time.Time

	// connection ends when the client has gone.
	connection context.Context
	// wanted ends when the client no longer wants what is left to send, as when it calls cancel.
	wanted context.Context
	cancel context.CancelFunc
	// answers gets the client's answer to a request of the server's.
	answers chan string

	// recordedToken is the recorded request's progress token.
	recordedToken jsonrpc.ID
	// recordedLogLevel says that the recorded request asked for logs.
	recordedLogLevel bool
}

func newReplay(ctx context.Context, s *session, live *jsonrpc.Message, out responder) *replay {
	return &replay{
		mock:       s.mock,
		session:    s,
		out:        out,
		live:       live,
		meta:       live.Params.Get("_meta"),
		connection: ctx,
	}
}

// id is the live request's, spelled as the client spelled it.
func (r *replay) id() string { return gjson.Get(r.live.Raw, "id").Raw }

// isModern reports whether the live request is of 2026-07-28 or later.
func (r *replay) isModern() bool { return r.meta.Get(mcp.MetaProtocolVersion).Exists() }

func (r *replay) isSubscription() bool { return r.live.Method == mcp.Listen }

// asksSameVersion reports whether a recorded initialize asked for the same revision as the live one.
func (r *replay) asksSameVersion(recorded *recordedCall) bool {
	request, _ := r.mock.store.read(recorded.request) // a recording that cannot be read fails at the reply
	return request.Params.Get("protocolVersion").Str == r.live.Params.Get("protocolVersion").Str
}

// begin starts the request's clock, and lets the client cancel it until release.
func (r *replay) begin() {
	r.wanted, r.cancel = context.WithCancel(r.connection)
	r.answers = make(chan string, 1)
	r.started = time.Now()
	r.session.addOpen(r)
}

// release makes the request one that the client can no longer cancel. It may be called more than once.
func (r *replay) release() {
	r.cancel()
	r.session.removeOpen(r)
}

// run replays a recorded call.
func (r *replay) run(recorded *recordedCall) {
	r.begin()
	defer r.release()

	var details callDetails
	if recorded.details != nil {
		details = *recorded.details
	}
	hasServerMessages := len(details.during) > 0 || len(details.after) > 0
	if hasServerMessages || r.meta.Get("progressToken").Exists() || r.isSubscription() {
		r.readRecordedMeta(recorded)
	}
	if r.isSubscription() {
		r.session.addSubscription(recorded, r)
		defer r.session.removeSubscription(recorded, r)
	}

	if wanted := r.sendDuring(details.during); !wanted {
		return
	}
	if ended := r.sendEnding(recorded, &details); !ended {
		return
	}
	r.release()
	if wanted := r.sendAfter(details.after); !wanted {
		return
	}
	if details.crash != nil {
		r.mock.die(details.crash)
	}
}

// readRecordedMeta learns what the recorded request asked to be notified of.
func (r *replay) readRecordedMeta(recorded *recordedCall) {
	request, _ := r.mock.store.read(recorded.request) // without it, only its notifications are lost
	meta := request.Params.Get("_meta")
	r.recordedLogLevel = meta.Get(mcp.MetaLogLevel).Exists()
	r.recordedToken = jsonrpc.IDOf(meta.Get("progressToken"))

	// Progress may also come with a later call, as that of a task does.
	if r.recordedToken != "" {
		r.session.setProgressToken(r.recordedToken, strings.Clone(r.meta.Get("progressToken").Raw))
	}
}

// keepTime waits for a recorded time if Realtime is set. It reports whether the request is still wanted.
func (r *replay) keepTime(sinceStart time.Duration) bool {
	if !r.mock.opts.Realtime {
		return true
	}
	return r.waitUntil(sinceStart)
}

// waitUntil waits for a time after the request's start. It reports whether the request is still wanted.
func (r *replay) waitUntil(sinceStart time.Duration) bool {
	r.out.pause(sinceStart)
	timer := time.NewTimer(sinceStart - time.Since(r.started))
	defer timer.Stop()

	select {
	case <-timer.C:
		return true
	case <-r.wanted.Done():
		return false
	}
}

// sendEnding ends the request as the recorded call ended. It reports false if the client gave up first.
func (r *replay) sendEnding(recorded *recordedCall, details *callDetails) bool {
	if recorded.ending == endNotified {
		return true
	}
	// The client would only wait for an answer to its probe, and then fall back.
	if recorded.ending == endHung && r.live.Method == mcp.Discover && !r.mock.opts.Realtime {
		r.declineProbe()
		return true
	}
	if wanted := r.waitForEnd(recorded, details); !wanted {
		return false
	}

	switch recorded.ending {
	case endCrashed, endHung:
		// No reply comes. The crash follows.
	case endDisconnected:
		r.out.disconnect()
	case endHTTPError:
		r.out.replyHTTPError(r.id(), details.httpError)
	default:
		r.reply(recorded, details.httpError.status)
	}
	return true
}

// waitForEnd waits until the recorded call's ending is due. It reports whether that is still wanted.
func (r *replay) waitForEnd(recorded *recordedCall, details *callDetails) bool {
	hangs := recorded.ending == endHung && details.crash == nil
	// Its reply would end a subscription before the calls that cause its news are made.
	staysSubscribed := recorded.ending == endAnswered && r.isSubscription() && !r.mock.opts.Realtime

	switch {
	case hangs || staysSubscribed:
		return r.waitUntil(forever)
	case recorded.ending == endLate && r.live.Method != mcp.Discover:
		// A cancellation ends this wait, but does not stop the reply.
		r.waitUntil(recorded.duration)
		return r.connection.Err() == nil
	case recorded.ending == endCrashed && !details.causedCrash:
		// The client gets the time to send the call that did cause it.
		return r.waitUntil(recorded.duration)
	default:
		return r.keepTime(recorded.duration)
	}
}

// reply sends the recorded reply. status is its recorded HTTP status if that was an error, or 0.
func (r *replay) reply(recorded *recordedCall, status int) {
	s := subjectOf(r.live)
	answer := fmt.Sprintf("the answer to %s at %s", s, recorded.place())

	reply, err := r.readReply(recorded)
	if err != nil {
		r.mock.opts.Note("serving an error in place of %s: %v", answer, err)
		r.fail(codeInternalError, fmt.Sprintf("mcpotel mock: the answer to %s cannot be served: %v", s, err))
		return
	}
	if reply.redacted {
		r.mock.opts.Note("serving %s, in which something was scrubbed", answer)
	}

	raw := r.withLiveID(reply.Raw)
	isLegacyResult := !recorded.modern && reply.Result.IsObject() && !reply.Result.Get("resultType").Exists()
	if isLegacyResult && r.isModern() {
		r.mock.opts.Note("adding what %s requires to %s, which is of an earlier revision", mcp.Modern, answer)
		raw = modernize(raw, r.live.Method)
	}

	if status == 0 {
		status = r.statusFor(&reply.Message)
	}
	r.out.reply(raw, status)
}

func (r *replay) readReply(recorded *recordedCall) (storedMessage, error) {
	if !recorded.reply.exists() {
		return storedMessage{}, errCut
	}
	return r.mock.store.read(recorded.reply)
}

// withLiveID puts the live request's id into a recorded reply.
func (r *replay) withLiveID(reply string) string {
	const subscriptionID = "result._meta." + mcp.MetaSubscriptionID

	reply = setRaw(reply, "id", r.id())
	if r.isSubscription() && gjson.Get(reply, subscriptionID).Exists() {
		reply = setRaw(reply, subscriptionID, r.id())
	}
	return reply
}

// modernize adds the members that 2026-07-28 requires of a result.
func modernize(reply, method string) string {
	reply = setRaw(reply, "result.resultType", `"complete"`)
	if mcp.IsCacheable(method) {
		reply = setRaw(reply, "result.ttlMs", "0")
		reply = setRaw(reply, "result.cacheScope", `"private"`)
	}
	return reply
}

// statusFor is the HTTP status that the protocol asks for with a reply, which may have been recorded on stdio.
func (r *replay) statusFor(reply *jsonrpc.Message) int {
	code := reply.Error.Get("code").Raw
	if code == mcp.CodeUnsupportedVersion {
		return http.StatusBadRequest
	}
	// The other statuses are those of 2026-07-28. An error about a probe comes from an earlier server.
	if !r.isModern() || r.live.Method == mcp.Discover {
		return http.StatusOK
	}

	switch code {
	case mcp.CodeUnknownMethod:
		return http.StatusNotFound
	case mcp.CodeHeaderMismatch, mcp.CodeMissingCapability:
		return http.StatusBadRequest
	default:
		return http.StatusOK
	}
}

// fail answers with an error of the mock's own.
func (r *replay) fail(code int, message string) {
	status := http.StatusOK
	if code == codeMethodNotFound && r.isModern() {
		status = http.StatusNotFound
	}
	r.out.reply(errorReply(r.id(), code, message), status)
}
