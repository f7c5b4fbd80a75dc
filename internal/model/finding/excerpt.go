package finding

import (
	"slices"

	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/model/call"
)

// inExcerpt keeps an excerpt from inventing a warning, where a frame that was left out would have explained things.
func (f *Finding) inExcerpt(span ptrace.Span) *Finding {
	c := call.Of(span)
	if f.Severity == Info || !f.Is(Loop|Auth|NeedsContext) || !c.IsExcerpt() {
		return f
	}

	warnings, known := c.WarningsOfWhole()
	if f.Is(Loop) {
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
	milder.Severity, milder.Message = Info, f.Message+" (This is an excerpt, and the whole recording had no such warning.)"
	return &milder
}
