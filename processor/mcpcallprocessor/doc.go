//go:generate go tool -modfile=../../tools/go.mod mdatagen metadata.yaml

// Package mcpcallprocessor turns frame spans into one span for each MCP request.
//
// A frame is one thing that a shim saw: a message, a line of stderr, an HTTP event or a tick of
// its clock. The processor keeps a session for each shim. A request opens a call there, and
// whatever ends the call makes its span:
//
//	frame 2  > {"id":7,"method":"tools/call","params":{"name":"read"}}
//	frame 3  < {"method":"notifications/progress", ...}
//	frame 4  < {"id":7,"result":{...}}
//
//	span "tools/call read", from frame 2 to frame 4, with a progress event and the outcome ok
//
// A frame that belongs to no call becomes an internal span, so that later processors still see it.
// The analysis goes by the times in the frames, and span ids derive from the session and the
// frame's number, so the same frames always give the same spans.
//
// Each of these files opens with the idea of one step:
//
//   - sessions.go: frames that come twice, out of order or not at all
//   - messages.go: finding the messages in a line
//   - table.go: pairing a reply with its request
//   - introduction.go, placement.go and roots.go: choosing a span's run, trace and parent
//   - exchanges.go and clients.go: following HTTP, and telling its clients apart
//   - hung.go, ending.go and exchange_end.go: calls that get no reply
//   - leaving.go: a host's normal exit, which can leave a recording without an end
//   - interrupt.go: Ctrl-C
package mcpcallprocessor
