// Package mcp names the parts of the Model Context Protocol that analysis depends on.
//
// mcpotel reads every revision of the protocol, from peers that may not follow any, so it does not decode messages
// into an SDK's types. It picks what it needs out of the JSON. This package has the vocabulary for that: revisions,
// methods, error codes and _meta keys, small questions about them, and the HTTP headers that mirror a request.
package mcp

// The revisions of the protocol. They sort as text.
const (
	Rev2411 = "2024-11-05"
	Rev2503 = "2025-03-26"
	Rev2506 = "2025-06-18"
	Rev2511 = "2025-11-25"
	// Modern is the first revision without a handshake.
	Modern = "2026-07-28"
)

// IsRevision reports whether a version is one of the known revisions.
func IsRevision(version string) bool {
	switch version {
	case Rev2411, Rev2503, Rev2506, Rev2511, Modern:
		return true
	}
	return false
}
