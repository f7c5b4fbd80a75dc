package mcpcallprocessor

// A start frame may hold conversation ids from the shim's environment. Which of them is the client's own depends on
// who the client is, and it says that only in its first message. A span's run is never revised, so the few frames
// ahead of that message wait for it:
//
//	start    conversation C, from Claude Code's variable      waits
//	stderr   listening on stdio                               waits
//	>        initialize, from copilot-cli                     C is not Copilot's; all three go to the process's run

import (
	"cmp"

	"github.com/mcpotel/mcpotel/internal/model/run"
	"github.com/mcpotel/mcpotel/internal/wire/frame"
	"github.com/mcpotel/mcpotel/internal/wire/jsonrpc"
	"github.com/mcpotel/mcpotel/internal/wire/mcp"
	"github.com/mcpotel/mcpotel/internal/wire/recording"
)

// maxBeforeIntroduction bounds the entries that wait for a client which stays silent.
const maxBeforeIntroduction = 64

// introduction is the wait for a client's first message.
type introduction struct {
	waiting []recording.Entry
}

// newIntroduction returns nil if the client's name would change nothing.
func newIntroduction(header *frame.Header) *introduction {
	if header.Conversation == "" && len(header.HostConversations) == 0 {
		return nil
	}
	return new(introduction)
}

// waitsForIntroduction reports whether e was kept for later. If not, all that waited has been analysed.
func (s *session) waitsForIntroduction(e *recording.Entry) bool {
	if s.introduction == nil {
		return false
	}
	f := &e.Frame
	if f.Kind == frame.Message && f.Dir == frame.ToServer {
		s.endIntroduction(s.clientNameIn(f))
		return false
	}
	if f.Kind == frame.End || len(s.introduction.waiting) == maxBeforeIntroduction {
		s.endIntroduction("")
		return false
	}
	s.introduction.waiting = append(s.introduction.waiting, *e)
	return true
}

// endIntroduction settles the session's run, and analyses what waited. clientName is "" if it is not known.
func (s *session) endIntroduction(clientName string) {
	if s.introduction == nil {
		return
	}
	waiting := s.introduction.waiting
	s.introduction = nil

	header := *s.header // the original is shared with other readers of the recording
	header.Conversation = run.ConversationOf(s.header, clientName)
	s.header = &header
	s.defaultClient.run = run.OfSession(s.source.Session, s.header)

	for i := range waiting {
		s.take(&waiting[i])
	}
}

func (s *session) clientNameIn(f *frame.Frame) string {
	line := jsonrpc.Read(f, s.config.MaxDepth)
	if len(line.Messages) == 0 {
		return ""
	}
	return clientNameOf(&line.Messages[0])
}

// clientNameOf is the name that a client gives itself in a message, or "".
func clientNameOf(m *jsonrpc.Message) string {
	return cmp.Or(m.Params.Get("clientInfo.name").Str, m.Params.Get("_meta."+mcp.MetaClientInfo+".name").Str)
}
