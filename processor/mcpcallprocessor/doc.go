//go:generate go tool -modfile=../../tools/go.mod mdatagen metadata.yaml

// Package mcpcallprocessor turns frame spans into one span for each MCP request.
package mcpcallprocessor
