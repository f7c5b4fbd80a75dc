// Package framespan carries the entries of a recording as spans, so that OTLP can be their transport.
//
// A frame span has one line of the recording in an attribute, unparsed. Its resource has the session's start frame,
// so a collector can pick up a session at any frame. Its ids derive from the session and the sequence number, so a
// frame that is sent twice is the same span. A frame span tells nothing of calls: mcp_call makes those from it.
//
// The shipper, the mcp receiver and the CLI all make them with [Encode]. [Decode] gives the entries back.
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
func Count(td ptrace.Traces) int {
	n := 0
	for _, span := range spans.All(td) {
		if Is(span) {
			n++
		}
	}
	return n
}
