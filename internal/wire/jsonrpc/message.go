package jsonrpc

import (
	"strings"

	"github.com/tidwall/gjson"

	"github.com/mcpotel/mcpotel/internal/base/jsonscan"
)

// Kind is the role of a message.
type Kind int

// The kinds of message.
const (
	NotAMessage Kind = iota
	Request
	Notification
	Response
)

// Message is one JSON-RPC message. Its parts share memory with Raw.
type Message struct {
	Raw  string
	Kind Kind
	// Version is the "jsonrpc" member.
	Version gjson.Result
	ID      ID
	Method  string

	Params, Result, Error gjson.Result
	// NullError says that "error" is there, and null. Error does not exist then.
	NullError bool
	// Broken says that Raw is not valid JSON, so that only the id can be trusted.
	Broken bool
}

// Parse reads one object. It tolerates one that is cut short.
func Parse(raw string) Message {
	m := Message{Raw: raw}
	if !strings.HasPrefix(raw, "{") {
		return m
	}

	// An object with members of its own and no "jsonrpc" is a structured log line, even if it has an id.
	hasOthers := m.readMembers(raw)
	if m.Version.Exists() || !hasOthers {
		m.classify()
	}
	return m
}

// readMembers fills in the members that object has. It reports whether there are others than JSON-RPC defines.
func (m *Message) readMembers(object string) (hasOthers bool) {
	for name, value := range jsonscan.Members(object) {
		switch name {
		case "jsonrpc":
			m.Version = value
		case "id":
			// An id at the very end of a torn line may have lost digits.
			if end := value.Index + len(value.Raw); end < len(object) {
				m.ID = IDOf(value)
			}
		case "method":
			m.Method = value.Str
		case "params":
			m.Params = value
		case "result":
			m.Result = value
		case "error":
			m.NullError = value.Type == gjson.Null
			if !m.NullError {
				m.Error = value
			}
		default:
			hasOthers = true
		}
	}
	return hasOthers
}

// classify sets Kind. It forgives a message that lacks one of its marks, as long as the others leave no doubt.
func (m *Message) classify() {
	hasVersion := m.Version.Exists()
	hasID := m.ID != ""
	hasMethod := m.Method != ""
	hasAnswer := m.Result.Exists() || m.Error.Exists()

	switch {
	case hasMethod && hasID && !hasAnswer:
		m.Kind = Request
	case hasMethod && !hasID && hasVersion:
		m.Kind = Notification
	case hasAnswer && (hasID || hasVersion):
		m.Kind = Response
	case hasID && hasVersion && !m.Params.Exists(): // a reply that left out its result
		m.Kind = Response
	}
}
