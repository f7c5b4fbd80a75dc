// Package framespan carries the entries of a recording as spans.
package framespan

import (
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/model/spans"
)

const (
	// Name is the name of every frame span.
	Name = "mcpotel.frame"
	// Path is where a receiver takes frame spans. A stock OTLP endpoint refuses it.
	Path = "/mcpotel/v1/frames"
	// RoutingHeader holds the RoutingKey of all the frames in a request, for a load balancer to hash.
	RoutingHeader = "Mcpotel-Routing-Key"
)

// Is reports whether span is a frame span.
func Is(span ptrace.Span) bool { return span.Name() == Name }

// Count is how many frame spans td has, sound or not.
func Count(td ptrace.Traces) (n int) {
	for _, span := range spans.All(td) {
		if Is(span) {
			n++
		}
	}
	return n
}
