package finding

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mcpotel/mcpotel/internal/base/ids"
)

// Rule is one kind of finding.
type Rule struct {
	ID       string
	Severity Severity
	// Doc is its entry in docs/rules.md.
	Doc string
	// Since and Until are the first and last protocol revisions that it applies to. Either may be empty.
	Since, Until string
}

var defined []Rule

// The rules that more than one component raises.
var (
	ToolError  = Define("call.error", Info, "A tool reported `isError`. Grouped by tool, with up to three samples. In a transcript, refusals by the user, missing permissions and cancelled parallel calls are groups of their own.")
	CallError  = Define("call.error", Warn, "A JSON-RPC error, an HTTP error other than 401 and 403, or the server exited or its connection broke during the call. A refused `server/discover`, -32022 and -32042 are part of the protocol and raise nothing.")
	Unanswered = Define("call.unanswered", Warn, "The session ended with the call, or its task, open, or its HTTP response held no reply. Replaces `call.hung`. In a transcript, the agent went on, or was interrupted, without a result.")
	Evicted    = Define("capture.evicted", Warn, "A call, operation or session was given up at a processor's limit.")
	Partial    = Define("capture.partial", Info, "The analysis began in the middle of a session, or a Codex fork was read without its parent.")
	unreadable = Define("capture.unreadable", Info, "A line of the file was skipped.")
)

// Define makes a rule known to the manual and to the flags that take rules. It is for package-level variables.
func Define(id string, severity Severity, doc string) Rule {
	return DefineFor("", "", id, severity, doc)
}

// DefineFor is Define for a rule of some revisions only.
func DefineFor(since, until, id string, severity Severity, doc string) Rule {
	r := Rule{id, severity, doc, since, until}
	defined = append(defined, r)
	return r
}

// Rules lists those of the packages that are linked in, by id. An id with two meanings is there twice, the worse first.
func Rules() []Rule {
	return slices.SortedStableFunc(slices.Values(defined), func(a, b Rule) int {
		return cmp.Or(strings.Compare(a.ID, b.ID), b.Severity.Rank()-a.Severity.Rank())
	})
}

// Mild is the rule for a case that is only worth knowing of.
func (r Rule) Mild() Rule {
	r.Severity = Info
	return r
}

// Once makes a finding that stands alone. Its ID derives from subject alone,
// so that later news about the same subject replaces it, under whatever rule.
func (r Rule) Once(subject, tool string, at Lines, message string) *Finding {
	return &Finding{ID: ids.Short(subject), Rule: r.ID, Severity: r.Severity, Tool: tool, Count: 1, Lines: at, Message: message}
}
