// Package timeline lays the traffic of a run out in order of time, across its servers.
package timeline

import (
	"encoding/json"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"

	"github.com/mcpotel/mcpotel/internal/model/finding"
)

// The phases of a session.
const (
	phaseConnect    = "connect"
	phaseInitialize = "initialize"
	phaseDiscover   = "discover"
	phaseOperate    = "operate"
	phaseClose      = "close"
)

// Row is one line of a timeline: an operation, or a frame.
type Row struct {
	Time    time.Time `json:"time"`
	Server  string    `json:"server"`
	Session string    `json:"session"`
	// Client and HTTPExchange are numbers within an HTTP session.
	Client       int64  `json:"client_number,omitempty"`
	HTTPExchange int64  `json:"exchange,omitempty"`
	Run          string `json:"run,omitempty"`
	Trace        string `json:"trace,omitempty"`
	File         string `json:"file"`
	finding.Lines

	Phase     string `json:"phase,omitempty"`
	Kind      string `json:"kind"`
	Direction string `json:"direction,omitempty"`
	ID        string `json:"id,omitempty"`
	// Name is the method and its tool or prompt. Text is what a line that is no message said.
	Name string `json:"name,omitempty"`
	Text string `json:"text,omitempty"`

	Status     string   `json:"status,omitempty"`
	ErrorType  string   `json:"error_type,omitempty"`
	HTTPStatus int64    `json:"http_status,omitempty"`
	Duration   *float64 `json:"duration_ms,omitempty"`
	Split      *Split   `json:"split_ms,omitempty"`
	Rounds     int64    `json:"rounds,omitempty"`
	// TaskStatus is set for a task, and Polls with it.
	TaskStatus string `json:"task_status,omitempty"`
	Polls      int64  `json:"polls,omitempty"`
	Confidence string `json:"confidence,omitempty"`
	// Agent names a subagent. Tokens are those of a turn.
	Agent  string `json:"agent,omitempty"`
	Tokens int64  `json:"tokens,omitempty"`

	Declared    []Declaration     `json:"declared,omitempty"`
	Elicitation *Elicitation      `json:"elicitation,omitempty"`
	Findings    []finding.Finding `json:"findings,omitempty"`

	Exchange
	// Parts are the rounds and polls of an operation.
	Parts []Exchange `json:"parts,omitempty"`
	// Message is the payload of a frame.
	Message json.RawMessage `json:"message,omitempty"`

	// Span is the one that the row was made from or, for a frame, that was made from it. Half says which frame of a call.
	Span pcommon.SpanID `json:"-"`
	Half string         `json:"-"`
	// Steps are the rounds, questions and polls of an operation, if Options.Steps asked for them.
	Steps []*Row `json:"-"`

	// method is what decides the phase.
	method string
	// transcribed says that the row is from a transcript, which has no phases.
	transcribed bool
	isFrame     bool
	// selected says that a span of the selected run was made from this frame.
	selected bool
}

// Method is that of the row's request or notification, or "".
func (r *Row) Method() string { return r.method }

// IsFrame reports whether the row stands for one line of a recording.
func (r *Row) IsFrame() bool { return r.isFrame }

// Exchange is the payloads of one call.
type Exchange struct {
	Request  json.RawMessage `json:"request,omitempty"`
	Response json.RawMessage `json:"response,omitempty"`
}

// Split says where an operation's time went.
type Split struct {
	Server float64 `json:"server"`
	User   float64 `json:"user"`
	Client float64 `json:"client"`
}

// Elicitation is one entry of the ledger.
type Elicitation struct {
	// For is the operation that asked, where that is known.
	For     string          `json:"for,omitempty"`
	Carrier string          `json:"carrier"`
	Mode    string          `json:"mode"`
	Message string          `json:"message"`
	Fields  []Field         `json:"fields,omitempty"`
	URL     string          `json:"url,omitempty"`
	Host    string          `json:"host,omitempty"`
	Action  string          `json:"action,omitempty"`
	Answer  json.RawMessage `json:"answer,omitempty"`
}

// Field is one field of a form.
type Field struct {
	Name     string `json:"name"`
	Type     string `json:"type"`
	Required bool   `json:"required"`
	Filled   bool   `json:"filled"`
}
