//go:generate go tool -modfile=../../tools/go.mod mdatagen metadata.yaml

// Package mcpreceiver takes frame spans from shims, and reads or follows recordings.
//
// Either way it emits one span for each frame, in order of time, and leaves pairing them to mcp_call.
// It keeps no state about sessions. A shim's request is answered only after the pipeline has taken
// its frames, and a file's mark moves only then too, so every frame arrives at least once.
package mcpreceiver
