package call

import (
	"time"

	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/spans"
)

// IsModelResponse reports whether the span is a request to a model, with its response.
func (s Span) IsModelResponse() bool {
	operation := spans.Str(s.Attributes(), attr.Operation)
	return operation == attr.Chat || operation == attr.GenerateContent
}

// Model is the model that was asked.
func (s Span) Model() string { return spans.Str(s.Attributes(), attr.Model) }

// SumsRequests reports whether [Span.Usage] is that of several requests, which a transcript gave only as a total.
func (s Span) SumsRequests() bool { return spans.Bool(s.Attributes(), attr.SumsRequests) }

// CacheLifetime is how long the entry lasts that the request wrote to the prompt cache, or 0 if that is not known.
func (s Span) CacheLifetime() time.Duration {
	return time.Duration(spans.Int(s.Attributes(), attr.CacheLifetime)) * time.Second
}

// CacheMissReason is why the provider says that the request missed the prompt cache, such as attr.ToolsChanged.
func (s Span) CacheMissReason() string { return spans.Str(s.Attributes(), attr.CacheMissReason) }
