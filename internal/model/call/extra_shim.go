package call

import (
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/spans"
)

// CarriesFinding reports whether a finding is attached to the span.
func (s Span) CarriesFinding() bool { return spans.Str(s.Attributes(), attr.FindingRule) != "" }
