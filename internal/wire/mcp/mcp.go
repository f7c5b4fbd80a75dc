// Package mcp names the parts of the protocol that analysis depends on.
package mcp

// The revisions of the protocol. They sort as text.
const (
	Rev2411 = "2024-11-05"
	Rev2503 = "2025-03-26"
	Rev2506 = "2025-06-18"
	Rev2511 = "2025-11-25"
	// Modern is the first without a handshake.
	Modern = "2026-07-28"
)

// IsRevision reports whether a version is one of those above.
func IsRevision(version string) bool {
	return version == Modern || version == Rev2511 || version == Rev2506 || version == Rev2503 || version == Rev2411
}
