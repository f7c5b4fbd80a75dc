package mock

import (
	"fmt"
	"net/http"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"
)

// recordedServer is what a recording says of one server.
type recordedServer struct {
	label string
	// calls are those of all its clients, in order of time.
	calls []*recordedCall
	// scrubbedAnswers and damagedAnswers count the answers that are not as they were on the wire.
	scrubbedAnswers, damagedAnswers int
}

// callEnding is what the server made of a recorded call.
type callEnding uint8

const (
	// endAnswered is a reply, with a result or an error.
	endAnswered callEnding = iota
	// endNotified is the ending of a notification, which expects no reply.
	endNotified
	// endHung is no reply at all.
	endHung
	// endLate is a reply that came only after the client had cancelled.
	endLate
	// endDamaged is a reply that was cut, or was no JSON.
	endDamaged
	// endHTTPError is an HTTP error status without a JSON-RPC reply.
	endHTTPError
	// endDisconnected is a connection that broke before the reply.
	endDisconnected
	// endCrashed is the server's exit before the reply.
	endCrashed
)

// recordedCall is a request or a notification that a client sent.
// There may be millions, so it is small, and what is rare is in its details.
type recordedCall struct {
	// key is equal for the calls that match the same live requests.
	key            uint64
	request, reply messageRef

	start    pcommon.Timestamp
	duration time.Duration
	// requestFrame and replyFrame are sequence numbers in the session. replyFrame is 0 without a reply.
	requestFrame, replyFrame int64
	// file and line say where the request is, for messages to the user. A session's calls share one file.
	file *string
	line int64

	// details is nil for a plain answer.
	details *callDetails
	ending  callEnding
	// modern says that the call was of 2026-07-28 or later.
	modern bool
}

// place is the call's file and line.
func (c *recordedCall) place() string { return fmt.Sprintf("%s:%d", *c.file, c.line) }

// isOpenAt reports whether the call still waited for its reply at a frame that followed its request.
func (c *recordedCall) isOpenAt(frame int64) bool {
	return c.ending != endNotified && (c.replyFrame == 0 || frame < c.replyFrame)
}

// ensureDetails returns the call's details for filling in.
func (c *recordedCall) ensureDetails() *callDetails {
	if c.details == nil {
		c.details = new(callDetails)
	}
	return c.details
}

// callDetails is what only some calls have.
type callDetails struct {
	// during came ahead of the reply, and after between the reply and the client's next message.
	during, after []*serverMessage
	// httpError is the response, if its status was an error. It may have carried a JSON-RPC reply.
	httpError httpError
	// crash is how the server died, during the call or after it.
	crash *crash
	// causedCrash says that the call was the last that the server was sent, and so the likely cause.
	causedCrash bool
}

// httpError is a recorded response with an error status. The zero value stands for none.
type httpError struct {
	status  int
	headers http.Header
	body    string
}

// crash is an exit of the server that the client did not ask for.
type crash struct {
	exitCode int
	// stderr is the last few lines that the server wrote there.
	stderr []string
}

// serverMessage is a request or a notification that the server sent.
type serverMessage struct {
	message messageRef
	// answer is the client's, to a request.
	answer    messageRef
	isRequest bool

	start pcommon.Timestamp
	frame int64
	// delay is the time from the start of the call that it is replayed with.
	delay time.Duration

	// ownerFrame is the request frame of the call that the message names or came on the stream of, or 0.
	ownerFrame int64
	// isSubscriptionNews says that the owner is a subscription, and the message is not its acknowledgement.
	isSubscriptionNews bool
	// subscription is that owner, where the message is replayed with another call.
	subscription *recordedCall
}
