//go:generate go tool -modfile=../../tools/go.mod mdatagen metadata.yaml

// Package mcpreceiver takes frame spans from shims, and reads or follows recordings.
package mcpreceiver
