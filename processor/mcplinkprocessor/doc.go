//go:generate go tool -modfile=../../tools/go.mod mdatagen metadata.yaml

// Package mcplinkprocessor joins the calls that are one piece of work, and describes what servers ask of users.
package mcplinkprocessor
