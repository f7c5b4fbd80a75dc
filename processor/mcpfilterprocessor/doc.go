//go:generate go tool -modfile=../../tools/go.mod mdatagen metadata.yaml

// Package mcpfilterprocessor keeps the calls, or the frames, that a filter expression picks.
//
// The language and the picking are those of the --filter flag, in package filter. The setting
// calls is for the end of a pipeline, where it narrows what a backend gets. The setting frames is
// for its start, where it narrows what is recorded.
package mcpfilterprocessor
