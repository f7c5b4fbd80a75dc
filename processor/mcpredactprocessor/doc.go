//go:generate go tool -modfile=../../tools/go.mod mdatagen metadata.yaml

// Package mcpredactprocessor keeps MCP payloads from leaving the collector.
package mcpredactprocessor
