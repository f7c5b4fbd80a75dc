// Package engine runs the collector's processors inside the CLI. The terminal, the viewer and a
// tracing backend then show the same analysis, and a laptop needs no collector.
//
// [Run] builds what a collector's config would, as two pipelines:
//
//	frames -> mcp_call -> mcp_link -> mcp_auth -> mcp_lint --+
//	                                                         +-> mcp_loop -> filter -> redact -> sink
//	transcripts ---------------------------------------------+
//
// The first turns frames into call spans. The second takes those and the calls of transcripts alike.
// When the input ends, the stages are shut down from first to last, so that each can flush
// what it holds into the next.
package engine
