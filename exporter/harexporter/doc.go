//go:generate go tool -modfile=../../tools/go.mod mdatagen metadata.yaml

// Package harexporter writes the calls of each trace as a HAR 1.2 file.
//
// It holds a trace's entries in memory until the trace is complete or idle, and then writes the file
// whole. README.md has the settings.
package harexporter
