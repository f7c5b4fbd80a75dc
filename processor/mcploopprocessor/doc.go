//go:generate go tool -modfile=../../tools/go.mod mdatagen metadata.yaml

// Package mcploopprocessor finds agents that go round in circles, by the arguments and results of their tool calls.
package mcploopprocessor
