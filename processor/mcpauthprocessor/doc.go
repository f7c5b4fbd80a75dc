//go:generate go tool -modfile=../../tools/go.mod mdatagen metadata.yaml

// Package mcpauthprocessor explains each 401 and 403, by setting the challenge beside the facts of the credential.
package mcpauthprocessor
