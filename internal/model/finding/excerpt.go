package finding

// An excerpt is a recording of which a filter kept only some frames. Analysed again, it can show faults that never
// happened: three equal calls look like a loop once the work between them is gone, and a 401 looks like a failed
// login once the retry is. So an excerpt lists the rules that warned of the whole recording, and a rule that depends
// on context may warn only if it is among them.

import (
	"slices"

	"github.com/mcpotel/mcpotel/internal/model/call"
)

// adjustedForExcerpt returns what to attach to a span in the place of f: f itself, a milder copy, or nil.
func (f *Finding) adjustedForExcerpt(c call.Span) *Finding {
	if f.Severity == Info || !f.Is(Loop|Auth|NeedsContext) || !c.IsExcerpt() {
		return f
	}

	warnings, known := c.WarningsOfWhole()
	if f.Is(Loop) {
		// Any loop will do, since a part of one may show under another rule than the whole.
		wholeLooped := slices.ContainsFunc(warnings, func(rule string) bool { return Is(rule, Loop) })
		if !wholeLooped {
			return nil
		}
		return f
	}
	if !known || slices.Contains(warnings, f.Rule) {
		return f
	}

	milder := *f
	milder.Severity = Info
	milder.Message += " (This is an excerpt, and the whole recording had no such warning.)"
	return &milder
}
