package frame

import (
	"strings"
	"time"
)

// Header describes a session.
type Header struct {
	Label        string   `json:"label"`
	Transport    string   `json:"transport,omitempty"`
	Command      []string `json:"command,omitempty"`
	Target       string   `json:"target,omitempty"`
	Cwd          string   `json:"cwd,omitempty"`
	Run          string   `json:"run,omitempty"`
	Conversation string   `json:"conversation,omitempty"`
	Client       Client   `json:"client,omitzero"`
	// Recorder names the other tool whose capture this session was made from.
	Recorder string `json:"recorder,omitempty"`
	// Scrubbed says that secrets were masked in the session's messages.
	Scrubbed bool     `json:"scrubbed,omitempty"`
	Excerpt  *Excerpt `json:"excerpt,omitempty"`
}

// Excerpt marks a session of which a filter left only a part.
type Excerpt struct {
	// Warnings are the rules that warned of this part when the whole was analysed. It is nil if that is not known.
	Warnings []string `json:"warnings,omitzero"`
}

// Client is the process that started the shim.
type Client struct {
	// ID digests the machine, the pid and the start time, so a reused pid gets another.
	ID      string    `json:"id"`
	Name    string    `json:"name,omitempty"`
	PID     int       `json:"pid,omitempty"`
	Started time.Time `json:"started,omitzero"`
}

// Exit says how a session ended.
type Exit struct {
	Code   int    `json:"code"`
	Signal string `json:"signal,omitempty"`
	// Error is why the server could not be started.
	Error string `json:"error,omitempty"`
	// InputClosed and Received are what the client had done to stop the server.
	InputClosed bool   `json:"input_closed,omitempty"`
	Received    string `json:"received,omitempty"`
}

// ValidSession reports whether id is a session id. Ids become parts of file names.
func ValidSession(id string) bool {
	return id != "" && len(id) <= 64 && !strings.ContainsFunc(id, func(r rune) bool {
		return (r < '0' || r > '9') && (r < 'a' || r > 'z') && r != '-'
	})
}
