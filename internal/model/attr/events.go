package attr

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
