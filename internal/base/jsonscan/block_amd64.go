package jsonscan

import "golang.org/x/sys/cpu"

var hasBlocks = cpu.X86.HasAVX2

// classify sets one bit for each byte of its kind. letters are n, r and t.
//
//go:noescape
func classify(block *[blockSize]byte) (quotes, backslashes, letters, controls, high uint64)
