package call

import (
	"time"

	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/spans"
)

// Round is the number of a round in its operation, from 1. It is 0 for a call that stands alone.
func (s Span) Round() int64 { return spans.Int(s.Attributes(), attr.Round) }

// Rounds is how many rounds an operation had.
func (s Span) Rounds() int64 { return spans.Int(s.Attributes(), attr.Rounds) }

// Confidence is how sure the link to the span's parent is or, for an operation, that among its rounds.
// It is attr.Certain or the like, or "" where no link had to be found.
func (s Span) Confidence() string { return spans.Str(s.Attributes(), attr.Confidence) }

// HasTimeSplit reports whether the span's time is split among server, user and client.
func (s Span) HasTimeSplit() bool { return s.has(attr.ServerTime) }

// ServerMillis is the part of an operation's time that it waited for neither the user nor the client.
func (s Span) ServerMillis() float64 { return spans.Float(s.Attributes(), attr.ServerTime) }

// UserMillis is the part of an operation's time that it waited for the user.
func (s Span) UserMillis() float64 { return spans.Float(s.Attributes(), attr.UserTime) }

// ClientMillis is the part of an operation's time that it waited for the client or its model, and not for the user.
func (s Span) ClientMillis() float64 { return spans.Float(s.Attributes(), attr.ClientTime) }

// TaskDigest stands for the id of an operation's task.
func (s Span) TaskDigest() string { return spans.Str(s.Attributes(), attr.TaskDigest) }

// TaskStatus is the last status of an operation's task.
func (s Span) TaskStatus() string { return spans.Str(s.Attributes(), attr.TaskStatus) }

// TaskPolls is how often the client asked after the task.
func (s Span) TaskPolls() int64 { return spans.Int(s.Attributes(), attr.TaskPolls) }

// QuestionFor names the call for which a server asked its question.
func (s Span) QuestionFor() string { return spans.Str(s.Attributes(), attr.QuestionFor) }

// QuestionCarrier says how a question reached the client: mrtr, request, error or task.
func (s Span) QuestionCarrier() string { return spans.Str(s.Attributes(), attr.QuestionCarrier) }

// ElicitationMode is form or url, or "" if the span is no elicitation.
func (s Span) ElicitationMode() string { return spans.Str(s.Attributes(), attr.ElicitationMode) }

// ElicitationMessage is what the user was asked.
func (s Span) ElicitationMessage() string { return spans.Str(s.Attributes(), attr.ElicitationMessage) }

// ElicitationFields are the names of a form's fields.
func (s Span) ElicitationFields() []string {
	return spans.Strings(s.Attributes(), attr.ElicitationFields)
}

// ElicitationTypes are the types of those fields, in the same order.
func (s Span) ElicitationTypes() []string {
	return spans.Strings(s.Attributes(), attr.ElicitationTypes)
}

// ElicitationRequired are the names of the fields that must be filled.
func (s Span) ElicitationRequired() []string {
	return spans.Strings(s.Attributes(), attr.ElicitationRequired)
}

// ElicitationFilled are the names of the fields that the user filled.
func (s Span) ElicitationFilled() []string {
	return spans.Strings(s.Attributes(), attr.ElicitationFilled)
}

// ElicitationSecrets are the names of the fields that ask for a secret.
func (s Span) ElicitationSecrets() []string {
	return spans.Strings(s.Attributes(), attr.ElicitationSecrets)
}

// ElicitationURL is where the user was sent.
func (s Span) ElicitationURL() string { return spans.Str(s.Attributes(), attr.ElicitationURL) }

// ElicitationHost is the host of that URL.
func (s Span) ElicitationHost() string { return spans.Str(s.Attributes(), attr.ElicitationHost) }

// ElicitationAction is what the user did, such as accept or decline.
func (s Span) ElicitationAction() string { return spans.Str(s.Attributes(), attr.ElicitationAction) }

// ElicitationAnswer is what the user filled in, as JSON, with the secret fields masked.
func (s Span) ElicitationAnswer() string { return spans.Str(s.Attributes(), attr.FormAnswer) }

// QuestionOpenSince is when the user was asked a question that was still open at the call's end.
func (s Span) QuestionOpenSince() (since time.Time, open bool) {
	nanos := spans.Int(s.Attributes(), attr.QuestionOpenSince)
	if nanos <= 0 {
		return time.Time{}, false
	}
	return time.Unix(0, nanos), true
}
