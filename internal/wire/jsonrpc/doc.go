// Package jsonrpc reads the JSON-RPC messages in a frame, also where the frame is damaged.
//
// An SDK drops a line that it cannot parse, and its caller hangs. To explain that, mcpotel must still know which call
// the line belonged to. So nothing here returns an error. [Read] gives a [Line]: the messages that could be made
// out, and the [Flaw] that a strict peer would stumble on.
//
//	{"jsonrpc":"2.0","id":1,"result":{}}              a response, Sound
//	Ready.{"jsonrpc":"2.0","id":1,"result":{}}        the same, Noisy
//	{"jsonrpc":"2.0","id":1,"result":{"x":NaN}}       the same but Broken, Malformed
//	{"level":"info","id":1,"result":"ok"}             no message
//
// A [Joiner] finds the messages that take several lines. Messages are not decoded: their parts are views of the frame.
package jsonrpc
