package mock

import (
	"net/http"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/call"
	"github.com/mcpotel/mcpotel/internal/wire/frame"
	"github.com/mcpotel/mcpotel/internal/wire/jsonrpc"
	"github.com/mcpotel/mcpotel/internal/wire/mcp"
)

// addCall takes the span of a request or a notification that the client sent.
func (l *loader) addCall(s *recordedSession, c call.Span) error {
	client := l.clientOf(s, c)
	request := jsonrpc.Parse(c.Request())
	ref, err := l.claim(s, c.FirstFrame(), request.Raw)
	if err != nil {
		return err
	}
	isAboutAnotherCall := request.Method == mcp.Cancelled || request.Method == mcp.Progress
	if !ref.exists() || isAboutAnotherCall {
		return nil
	}
	ending, known := endingOf(c)
	if !known {
		return nil
	}

	recorded := &recordedCall{
		request:      ref,
		start:        c.StartTimestamp(),
		duration:     c.Duration(),
		requestFrame: c.FirstFrame(),
		file:         s.file,
		line:         c.Lines().First,
		ending:       ending,
		modern:       c.ProtocolVersion() >= mcp.Modern,
	}
	if err := l.addEnding(s, recorded, c); err != nil {
		return err
	}

	l.index.add(recorded, &request)
	client.calls = append(client.calls, recorded)
	return nil
}

// endingOf says how a call ended. That is not known where the recording or the analysis lost its reply,
// which must not be served as a hang.
func endingOf(c call.Span) (ending callEnding, known bool) {
	switch {
	case c.Kind() != attr.KindCall:
		return endNotified, true
	case c.ReplyFrame() != 0:
		return endAnswered, true
	case c.Outcome() == attr.Unknown || c.Outcome() == attr.Evicted:
		return endHung, false
	case c.ErrorType() == attr.ServerExit:
		return endCrashed, true
	case c.ErrorType() == attr.ConnectionLost:
		return endDisconnected, true
	case c.ErrorType() == attr.Unreachable || c.HTTPStatus() >= http.StatusBadRequest:
		return endHTTPError, true
	case gotOtherDocument(c):
		return endDamaged, true
	default:
		return endHung, true
	}
}

// gotOtherDocument reports whether a request got a whole 200 response that was no reply, such as a login page.
// A response that was still coming when the recording stopped is a hang instead.
func gotOtherDocument(c call.Span) bool {
	isStream := strings.Contains(c.HTTPResponse(), eventStreamType)
	return c.Outcome() == attr.Unanswered && c.HTTPStatus() == http.StatusOK && !isStream
}

// addEnding keeps what is needed to end a call again as it ended then.
func (l *loader) addEnding(s *recordedSession, recorded *recordedCall, c call.Span) error {
	switch recorded.ending {
	case endNotified:
		return nil
	case endAnswered:
		if err := l.addReply(s, recorded, c); err != nil {
			return err
		}
		if !recorded.reply.exists() {
			recorded.ending = endDamaged
		}
	case endDamaged:
		l.server.damagedAnswers++
	case endCrashed:
		l.clientOf(s, c).crash = s.crash()
	case endHTTPError:
		// Where there was no response, this is what the shim told the client.
		recorded.ensureDetails().httpError.status = http.StatusBadGateway
	case endHung:
		if c.Outcome() == attr.Cancelled {
			s.cancelled[recorded.requestFrame] = recorded
		}
	}

	if c.HTTPStatus() >= http.StatusBadRequest {
		recorded.ensureDetails().httpError = httpErrorOf(c)
	}
	return nil
}

func (l *loader) addReply(s *recordedSession, recorded *recordedCall, c call.Span) error {
	recorded.replyFrame = c.ReplyFrame()
	if s.unclaimed[recorded.replyFrame].redacted {
		l.server.scrubbedAnswers++
	}

	var err error
	recorded.reply, err = l.claim(s, recorded.replyFrame, c.Response())
	if !recorded.reply.exists() {
		l.server.damagedAnswers++
	}
	return err
}

// addLateReply takes the span of a reply that came after its call had ended.
func (l *loader) addLateReply(s *recordedSession, c call.Span) error {
	recorded := s.cancelled[c.CallFrame()]
	if recorded == nil {
		return nil
	}
	recorded.ending = endLate
	recorded.duration = c.End().Sub(recorded.start.AsTime())
	return l.addReply(s, recorded, c)
}

// httpErrorOf keeps the parts of an error response that a client acts on.
func httpErrorOf(c call.Span) httpError {
	_, body, _ := strings.Cut(c.ErrorText(), "\n") // after the status line
	e := httpError{status: int(c.HTTPStatus()), headers: http.Header{}, body: strings.Clone(body)}

	head, err := frame.Parse(c.HTTPResponse())
	if err == nil && head.HTTP != nil {
		for _, name := range []string{"Www-Authenticate", "Retry-After", "Content-Type"} {
			e.headers[name] = head.HTTP.Headers[name]
		}
	}
	return e
}

// addServerMessage takes the span of a request or a notification that the server sent.
func (l *loader) addServerMessage(s *recordedSession, c call.Span) error {
	client := l.clientOf(s, c)
	message, err := l.claim(s, c.FirstFrame(), c.Request())
	if err != nil {
		return err
	}
	if !message.exists() || !gjson.Valid(c.Request()) {
		return nil
	}
	answer, err := l.claim(s, c.ReplyFrame(), c.Response())
	if err != nil {
		return err
	}

	client.messages = append(client.messages, &serverMessage{
		message:            message,
		answer:             answer,
		isRequest:          c.Kind() == attr.KindCall,
		start:              c.StartTimestamp(),
		frame:              c.FirstFrame(),
		ownerFrame:         ownerFrameOf(c),
		isSubscriptionNews: c.AboutMethod() == mcp.Listen && c.Method() != mcp.Subscribed,
	})
	return nil
}

// ownerFrameOf is the request frame of the client's call that a message of the server's belongs to, or 0.
func ownerFrameOf(c call.Span) int64 {
	about := c.AboutMethod()
	// A server cancels only its own requests, but for a subscription that it ends.
	isAboutOwnRequest := mcp.IsQuestion(about) || c.Method() == mcp.Cancelled && about != mcp.Listen
	if about == "" || isAboutOwnRequest {
		return c.CallFrame()
	}
	return c.AboutFrame()
}
