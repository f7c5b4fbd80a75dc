// Package attr spells each span attribute once. docs/reference/spans.md says what they mean.
package attr

import (
	"strings"

	semconv "go.opentelemetry.io/otel/semconv/v1.41.0"
)

// Scope is the instrumentation scope of every span that mcpotel makes.
const Scope = "github.com/mcpotel/mcpotel"

// SchemaURL names the release of the conventions that call spans follow.
const SchemaURL = semconv.SchemaURL

// Attributes of the OpenTelemetry conventions.
const (
	ServiceName      = string(semconv.ServiceNameKey)
	Method           = string(semconv.McpMethodNameKey)
	ProtocolVersion  = string(semconv.McpProtocolVersionKey)
	ResourceURI      = string(semconv.McpResourceURIKey)
	RequestID        = string(semconv.JSONRPCRequestIDKey)
	JSONRPCVersion   = string(semconv.JSONRPCProtocolVersionKey)
	StatusCode       = string(semconv.RPCResponseStatusCodeKey)
	ErrorType        = string(semconv.ErrorTypeKey)
	Transport        = string(semconv.NetworkTransportKey)
	Operation        = string(semconv.GenAIOperationNameKey)
	Conversation     = string(semconv.GenAIConversationIDKey)
	Tool             = string(semconv.GenAIToolNameKey)
	ToolCallID       = string(semconv.GenAIToolCallIDKey)
	ToolArguments    = string(semconv.GenAIToolCallArgumentsKey)
	ToolResult       = string(semconv.GenAIToolCallResultKey)
	Prompt           = string(semconv.GenAIPromptNameKey)
	MCPSession       = string(semconv.McpSessionIDKey)
	NetworkProtocol  = string(semconv.NetworkProtocolNameKey)
	NetworkVersion   = string(semconv.NetworkProtocolVersionKey)
	ServerAddress    = string(semconv.ServerAddressKey)
	ServerPort       = string(semconv.ServerPortKey)
	HTTPMethod       = string(semconv.HTTPRequestMethodKey)
	HTTPStatus       = string(semconv.HTTPResponseStatusCodeKey)
	ExceptionMessage = string(semconv.ExceptionMessageKey)
	AgentID          = string(semconv.GenAIAgentIDKey)
	AgentName        = string(semconv.GenAIAgentNameKey)
	Model            = string(semconv.GenAIRequestModelKey)
	ResponseID       = string(semconv.GenAIResponseIDKey)
	// InputTokens includes the two kinds of cached input.
	InputTokens      = string(semconv.GenAIUsageInputTokensKey)
	OutputTokens     = string(semconv.GenAIUsageOutputTokensKey)
	CacheReadTokens  = string(semconv.GenAIUsageCacheReadInputTokensKey)
	CacheWriteTokens = string(semconv.GenAIUsageCacheCreationInputTokensKey)
)

// Values of Operation.
const (
	ExecuteTool = "execute_tool"
	InvokeAgent = "invoke_agent"
	Chat        = "chat"
)

// Resource attributes.
const (
	Session      = "mcpotel.session.id"
	SessionStart = "mcpotel.session.start"
	File         = "mcpotel.recording.file"
)

// Attributes of frame spans.
const (
	FrameLine       = "mcpotel.frame.line"
	FrameUnreadable = "mcpotel.frame.unreadable"
	FrameAbandoned  = "mcpotel.frame.abandoned"
)

// Attributes of the spans that analysis makes.
const (
	Kind          = "mcpotel.kind"
	Direction     = "mcpotel.direction"
	Outcome       = "mcpotel.outcome"
	Partial       = "mcpotel.partial"
	Hung          = "mcpotel.hung"
	Batch         = "mcpotel.batch"
	FirstLine     = "mcpotel.line.first"
	LastLine      = "mcpotel.line.last"
	RequestSize   = "mcpotel.request.size"
	ResponseSize  = "mcpotel.response.size"
	RequestDigest = "mcpotel.request.digest"
	ProgressCount = "mcpotel.progress.count"
	Client        = "mcpotel.client.name"
	RunID         = "mcpotel.run.id"
	RunKey        = "mcpotel.run.key"
	RunSource     = "mcpotel.run.source"
	CallerTrace   = "mcpotel.trace.from_caller"
	Confidence    = "mcpotel.link.confidence"
	Frames        = "mcpotel.session.frames"
	LostFrames    = "mcpotel.session.lost_frames"
	Ending        = "mcpotel.session.ending"
	Servers       = "mcpotel.servers"
	Turn          = "mcpotel.turn.id"
	Redacted      = "mcpotel.redacted"
	// Peer numbers the clients of an HTTP session.
	Peer = "mcpotel.client.number"
)

// Attributes that only later stages need.
const (
	stagePrefix = "mcpotel.stage."
	// These say which frames a span was made from, and in which HTTP exchanges.
	FirstFrame    = stagePrefix + "frame"
	ReplyFrame    = stagePrefix + "reply_frame"
	Exchange      = stagePrefix + "exchange"
	ReplyExchange = stagePrefix + "reply_exchange"
	// InCall says that the span's parent is a call of the same session.
	InCall = stagePrefix + "in_call"
	// CallFrame is the first frame of that call.
	CallFrame = stagePrefix + "call_frame"
	// Excerpt is on the spans of one. It lists the rules that warned of the whole, or is true if those are not known.
	Excerpt = stagePrefix + "excerpt"
	// These tell of the request that a notification names, or on whose stream it came.
	AboutFrame   = stagePrefix + "about_frame"
	AboutMethod  = stagePrefix + "about_method"
	AboutRequest = stagePrefix + "about_request"
	// OnStream says that the client uses HTTP+SSE.
	OnStream = stagePrefix + "on_stream"
	// ReplyAstray says that the reply came on a GET stream that resumed nothing.
	ReplyAstray = stagePrefix + "reply_astray"
	// EventReused says that the message's event had the id of an earlier one, and was no replay.
	EventReused = stagePrefix + "event_reused"
	// LoopCalls lists the spans that went by before their loop was known.
	LoopCalls = stagePrefix + "loop_calls"
	// Half is the one frame of a call that a filter picked.
	Half         = stagePrefix + "half"
	HalfRequest  = "request"
	HalfResponse = "response"
)

// IsForStages reports whether an attribute is of no use to a backend.
func IsForStages(key string) bool { return strings.HasPrefix(key, stagePrefix) }

// Attributes of the steps by which a client gets in.
const (
	AuthStep        = "mcpotel.auth.step"
	AuthChallenge   = "mcpotel.auth.challenge"
	AuthScheme      = "mcpotel.auth.scheme"
	AuthFingerprint = "mcpotel.auth.fingerprint"
	AuthIssuer      = "mcpotel.auth.issuer"
	AuthAudience    = "mcpotel.auth.audience"
	AuthScopes      = "mcpotel.auth.scopes"
	AuthNotBefore   = "mcpotel.auth.not_before"
	AuthExpires     = "mcpotel.auth.expires"
	AuthResource    = "mcpotel.auth.resource"
	AuthServers     = "mcpotel.auth.servers"
)

// Values of AuthStep.
const (
	StepRefused  = "refused"
	StepMetadata = "metadata"
	StepAccepted = "accepted"
)

// Attributes of the spans that are made from a transcript.
const (
	// Transcript is also on a call from the wire that was found in that transcript.
	Transcript  = "mcpotel.transcript.id"
	Project     = "mcpotel.project"
	Compactions = "mcpotel.compactions"
	// Tokens is all that a turn spent or, on a tool call, all that the response which made it did.
	Tokens = "mcpotel.tokens"
	// Metered says that a transcript counts tokens, so that none means zero.
	Metered = "mcpotel.transcript.metered"
)

// Attributes of operations and their parts.
const (
	Round      = "mcpotel.round"
	Rounds     = "mcpotel.rounds"
	ServerTime = "mcpotel.time.server_ms"
	UserTime   = "mcpotel.time.user_ms"
	ClientTime = "mcpotel.time.client_ms"
	TaskDigest = "mcpotel.task.digest"
	TaskStatus = "mcpotel.task.status"
	TaskPolls  = "mcpotel.task.polls"
)

// Attributes of questions that a server asks the client.
const (
	QuestionFor = "mcpotel.question.for"
	// QuestionOpenSince is on a call that ended while its question was open. It is in Unix nanoseconds.
	QuestionOpenSince   = "mcpotel.question.open_since"
	ElicitationSecrets  = "mcpotel.elicitation.secret_fields"
	QuestionKey         = "mcpotel.question.key"
	QuestionCarrier     = "mcpotel.question.carrier"
	ElicitationMode     = "mcpotel.elicitation.mode"
	ElicitationMessage  = "mcpotel.elicitation.message"
	ElicitationFields   = "mcpotel.elicitation.fields"
	ElicitationTypes    = "mcpotel.elicitation.types"
	ElicitationRequired = "mcpotel.elicitation.required"
	ElicitationURL      = "mcpotel.elicitation.url"
	ElicitationHost     = "mcpotel.elicitation.host"
	ElicitationAction   = "mcpotel.elicitation.action"
	ElicitationFilled   = "mcpotel.elicitation.filled"
	ElicitationAnswer   = "mcpotel.elicitation.answer"
	SamplingModel       = "mcpotel.sampling.model"
	SamplingStopReason  = "mcpotel.sampling.stop_reason"
	RootCount           = "mcpotel.roots.count"
)

// Attributes that hold payloads, from processor to processor.
const (
	payloadPrefix = "mcpotel.payload."
	Request       = payloadPrefix + "request"
	Response      = payloadPrefix + "response"
	Line          = payloadPrefix + "line"
	Samples       = payloadPrefix + "samples"
	Answer        = payloadPrefix + "answer"
	ErrorText     = payloadPrefix + "error"
	// HTTPRequest and HTTPResponse are the lines of those frames.
	HTTPRequest  = payloadPrefix + "http_request"
	HTTPResponse = payloadPrefix + "http_response"
	// Metadata is a /.well-known/ document, and Target the endpoint that the shim stands for.
	Metadata = payloadPrefix + "metadata"
	Target   = payloadPrefix + "target"
)

// IsPayload reports whether an attribute holds arguments, results or other content from the wire.
func IsPayload(key string) bool {
	return strings.HasPrefix(key, payloadPrefix) || key == ToolArguments || key == ToolResult
}

// Span events and their attributes.
const (
	ProgressEvent  = "mcpotel.progress"
	StderrEvent    = "mcpotel.stderr"
	CancelledEvent = "mcpotel.cancelled"
	Text           = "mcpotel.text"
	Progress       = "mcpotel.progress.value"
	ProgressTotal  = "mcpotel.progress.total"
)

// The finding event and its attributes. FindingRule is on the span too, as is Found plus the rule id.
const (
	FindingEvent     = "mcpotel.finding"
	FindingID        = "mcpotel.finding.id"
	FindingRule      = "mcpotel.finding.rule"
	FindingSeverity  = "mcpotel.finding.severity"
	FindingMessage   = "mcpotel.finding.message"
	FindingTool      = "mcpotel.finding.tool"
	FindingCount     = "mcpotel.finding.count"
	FindingFirstLine = "mcpotel.finding.first_line"
	FindingLastLine  = "mcpotel.finding.last_line"
	Found            = "mcpotel.found."
	SampleOf         = "mcpotel.sample.of"
	WastedTime       = "mcpotel.finding.wasted.time_ms"
	WastedBytes      = "mcpotel.finding.wasted.bytes"
	WastedTokens     = "mcpotel.finding.wasted.tokens"
)

// Values of Kind.
const (
	KindCall         = "call"
	KindNotification = "notification"
	KindHung         = "hung"
	KindLate         = "late"
	KindRoot         = "root"
	KindOperation    = "operation"
	KindRound        = "round"
	KindQuestion     = "question"
	KindPoll         = "poll"
	KindTurn         = "turn"
	KindModel        = "model"
	KindHTTP         = "http"
	KindVerdict      = "verdict"

	KindStart      = "start"
	KindEnd        = "end"
	KindTick       = "tick"
	KindProgress   = "progress"
	KindStderr     = "stderr"
	KindNoise      = "noise"
	KindOrphan     = "orphan"
	KindUnreadable = "unreadable"
	KindIdlePoll   = "idle_poll"
	KindExchange   = "exchange"
)

// Internal reports whether spans of this kind are for later processors rather than for backends.
func Internal(kind string) bool {
	switch kind {
	case KindStart, KindEnd, KindTick, KindProgress, KindStderr, KindNoise, KindOrphan, KindUnreadable, KindIdlePoll, KindExchange:
		return true
	}
	return false
}

// Values of Outcome.
const (
	OK         = "ok"
	Error      = "error"
	Cancelled  = "cancelled"
	Unanswered = "unanswered"
	Pending    = "pending"
	Evicted    = "evicted"
	Unknown    = "unknown"
	// Redirected and Declined are HTTP statuses that are no fault.
	Redirected = "redirected"
	Declined   = "declined"
	// InputRequired and TaskCreated end a round, and Abandoned an operation that was never taken up again.
	InputRequired = "input_required"
	TaskCreated   = "task"
)

// ToolError is the ErrorType of a tool that says it failed.
const ToolError = "tool_error"

// Values of ErrorType for a call that its transport ended.
const (
	ServerExit     = "server_exit"
	Unreachable    = "unreachable"
	ConnectionLost = "connection_lost"
)

// Values of ErrorType for what only a transcript shows.
const (
	UserRefused      = "user_refused"
	NotPermitted     = "not_permitted"
	SiblingCancelled = "sibling_cancelled"
	APIError         = "api_error"
	APIRetry         = "api_retry"
)

// Values of Confidence, surest first.
const (
	Certain   = "certain"
	Inferred  = "inferred"
	Weak      = "weak"
	Ambiguous = "ambiguous"
	NotSeen   = "not_seen"
)

// Values of Ending.
const (
	Exited      = "exited"
	Abandoned   = "abandoned"
	Expired     = "expired"
	Interrupted = "interrupted"
	Displaced   = "evicted"
)
