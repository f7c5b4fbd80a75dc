package call

import (
	"go.opentelemetry.io/collector/pdata/pcommon"

	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/spans"
)

// SessionOf is [Span.Session] for all the spans of a resource.
func SessionOf(resource pcommon.Resource) string {
	return spans.Str(resource.Attributes(), attr.Session)
}
