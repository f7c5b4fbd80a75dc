package attr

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

// Values of AuthStep.
const (
	StepRefused  = "refused"
	StepMetadata = "metadata"
	StepAccepted = "accepted"
)
