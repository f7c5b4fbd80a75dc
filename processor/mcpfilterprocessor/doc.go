//go:generate go tool -modfile=../../tools/go.mod mdatagen metadata.yaml

// Package mcpfilterprocessor keeps the calls, or the frames, that a filter expression picks.
package mcpfilterprocessor
