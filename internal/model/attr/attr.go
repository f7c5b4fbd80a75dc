// Package attr spells each span attribute once. docs/reference/spans.md says what they mean.
package attr

// Scope is the instrumentation scope of every span that mcpotel makes.
const Scope = "github.com/mcpotel/mcpotel"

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
