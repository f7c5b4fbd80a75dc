//go:generate go tool -modfile=../../tools/go.mod mdatagen metadata.yaml

// Package harexporter writes the calls of each trace as a HAR 1.2 file.
package harexporter
