//go:generate go tool -modfile=../../tools/go.mod mdatagen metadata.yaml

// Package transcriptreceiver reads and follows the transcripts of Claude Code and Codex, as traces of tool calls.
package transcriptreceiver
