// Package jsonrpc reads the JSON-RPC messages in a frame, also where the frame is damaged.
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
	Raw     string
	Kind    Kind
	Version gjson.Result
	ID      ID
	Method  string

	Params, Result, Error gjson.Result
	// NullError says that "error" is there, and null.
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
	foreign := m.readMembers(raw)
	// Without "jsonrpc", a stray member marks a structured log line.
	if m.Version.Exists() || !foreign {
		m.classify()
	}
	return m
}

func (m *Message) readMembers(raw string) (foreign bool) {
	for key, value := range jsonscan.Members(raw) {
		switch key {
		case "jsonrpc":
			m.Version = value
		case "id":
			// An id at the very end of a torn line may have lost digits.
			if value.Index+len(value.Raw) < len(raw) {
				m.ID = IDOf(value)
			}
		case "method":
			m.Method = value.Str
		case "params":
			m.Params = value
		case "result":
			m.Result = value
		case "error":
			if m.NullError = value.Type == gjson.Null; !m.NullError {
				m.Error = value
			}
		default:
			foreign = true
		}
	}
	return foreign
}

func (m *Message) classify() {
	versioned, answers := m.Version.Exists(), m.Result.Exists() || m.Error.Exists()
	switch {
	case m.Method != "" && m.ID != "" && !answers:
		m.Kind = Request
	case m.Method != "" && m.ID == "" && versioned:
		m.Kind = Notification
	case m.ID != "" && (answers || versioned && !m.Params.Exists()), answers && versioned:
		m.Kind = Response
	}
}
