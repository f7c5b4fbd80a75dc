//go:generate go tool -modfile=../../tools/go.mod mdatagen metadata.yaml

// Package mcploopprocessor finds the loops in an agent's tool calls.
//
// An agent is in a loop when it keeps making the same attempt, and learns nothing new. So each call is reduced to a
// step: what it tried (attempt.go), what it does to the world (effect.go), and what came back (outcome.go). A step is
// compared with the few before it. There are several ways in which it can repeat one of them, and each takes a number
// of tries to make a loop (ways.go). A new prompt always starts afresh, and so does a change for all ways but two.
//
//	go test ./... | tail -20     FAIL TestLogin
//	go test ./... | grep FAIL    FAIL TestLogin    the same check, filtered differently: 2 tries of 4
//	Edit login.go                                  a change, so those 2 are over
//	go test ./...                FAIL TestLogin    the same failure after a change: 2 tries of 4
//
// The finding goes on the span of the call that made it a loop, and again on each call that continues it.
package mcploopprocessor
