//go:generate go tool -modfile=../../tools/go.mod mdatagen metadata.yaml

// Package jsonlexporter writes frame spans back out as recordings, one file for each session.
package jsonlexporter
