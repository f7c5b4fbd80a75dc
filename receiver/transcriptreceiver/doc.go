//go:generate go tool -modfile=../../tools/go.mod mdatagen metadata.yaml

// Package transcriptreceiver reads and follows the transcripts of agents, as traces of tool calls.
//
// Each turn of a conversation is a trace, with a span for each tool call and each response of the model.
// The README lists the agents.
package transcriptreceiver
