//go:generate go tool -modfile=../../tools/go.mod mdatagen metadata.yaml

// Package mcplintprocessor checks traffic against the protocol, and tool definitions against those seen or trusted before.
package mcplintprocessor
