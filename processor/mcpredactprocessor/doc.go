//go:generate go tool -modfile=../../tools/go.mod mdatagen metadata.yaml

// Package mcpredactprocessor keeps MCP payloads from leaving the collector.
//
// Earlier processors need a call's arguments and results, so spans carry them through the pipeline.
// mcp_redact stands last. It drops them, or keeps them with their secrets masked, and removes the
// spans and attributes that only other processors needed.
package mcpredactprocessor
