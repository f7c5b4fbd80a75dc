//go:generate go tool -modfile=../../tools/go.mod mdatagen metadata.yaml

// Package jsonlexporter writes frame spans back out as recordings, one file for each session.
//
// Frames arrive at least once, and in any order. The exporter writes each before it acknowledges it,
// skips those that a file already has, and keeps no state but the files. So a file ends up line for line
// as the shim wrote it, whatever was resent and however often the collector restarted.
// README.md has the settings.
package jsonlexporter
