package call

import (
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/spans"
)

// Agent names a subagent. It is the zero value for the main agent.
type Agent struct{ ID, Name string }

// Agent is the subagent that made the call.
func (s Span) Agent() Agent {
	return Agent{
		ID:   spans.Str(s.Attributes(), attr.AgentID),
		Name: spans.Str(s.Attributes(), attr.AgentName),
	}
}

// InTranscript reports whether a transcript tells of the span. A call from the wire may be in one too.
func (s Span) InTranscript() bool { return s.Transcript() != "" }

// RunID identifies the span's run.
func (s Span) RunID() string { return spans.Str(s.Attributes(), attr.RunID) }

// RunKey is the run as a person would name it.
func (s Span) RunKey() string { return spans.Str(s.Attributes(), attr.RunKey) }

// RunSource says what the run key came from, such as a conversation or a process.
func (s Span) RunSource() string { return spans.Str(s.Attributes(), attr.RunSource) }

// Client is the name of the host or SDK.
func (s Span) Client() string { return spans.Str(s.Attributes(), attr.Client) }

// ClientNumber tells the clients of one HTTP shim apart. It is 0 on stdio.
func (s Span) ClientNumber() int64 { return spans.Int(s.Attributes(), attr.Peer) }

// Conversation is the host's id for the conversation.
func (s Span) Conversation() string { return spans.Str(s.Attributes(), attr.Conversation) }

// Turn is the host's id for the turn.
func (s Span) Turn() string { return spans.Str(s.Attributes(), attr.Turn) }

// InCallerTrace reports whether the span joined a trace that its caller sent.
func (s Span) InCallerTrace() bool { return spans.Bool(s.Attributes(), attr.CallerTrace) }

// Servers lists the labels of the servers in a trace. Only its root has them.
func (s Span) Servers() string { return spans.Str(s.Attributes(), attr.Servers) }

// Transcript is the id of the transcript that tells of the span.
func (s Span) Transcript() string { return spans.Str(s.Attributes(), attr.Transcript) }

// Project is the agent's working directory, from its transcript.
func (s Span) Project() string { return spans.Str(s.Attributes(), attr.Project) }

// Compactions is how often the agent's context had been compacted before the call.
func (s Span) Compactions() int64 { return spans.Int(s.Attributes(), attr.Compactions) }

// ResponseID identifies the model's response that made the call.
func (s Span) ResponseID() string { return spans.Str(s.Attributes(), attr.ResponseID) }

// Tokens is all that a turn spent or, for a tool call, all that the response which made it spent.
func (s Span) Tokens() int64 { return spans.Int(s.Attributes(), attr.Tokens) }
