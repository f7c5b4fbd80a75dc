//go:generate go tool -modfile=../../tools/go.mod mdatagen metadata.yaml

// Package mcplinkprocessor joins the calls that are one piece of work, and describes what servers ask of users.
//
// mcp_call makes one span of each request. But one piece of work can take several: the server may ask for input and
// have the request sent again, or answer with a task that the client then polls. This processor puts such calls
// under one new span, an operation, which has the name of the first call and the outcome of the last:
//
//	tools/call order          6s    server 1s, user 5s
//	  round 1                 0.4s  input_required
//	  elicitation/create      5s    accept
//	  round 2                 0.6s  ok
//
// The parts are edited in place and passed on at once. Only the operation waits, and it goes out last.
//
// session.go sends each call to the right place. retries.go finds the round that a call continues, tasks.go follows
// tasks, and questions.go makes spans of what the server asks: elicitations, sampling and roots.
package mcplinkprocessor
