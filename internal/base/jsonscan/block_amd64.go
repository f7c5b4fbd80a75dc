package jsonscan

import "golang.org/x/sys/cpu"

// hasBlocks says that classify may be called.
var hasBlocks = cpu.X86.HasAVX2

// classify returns a mask for each kind of byte, in which bit n says that block[n] is of that kind.
// letters are n, r and t, controls are below 0x20, and high bytes are above 0x7f.
//
//go:noescape
func classify(block *[blockSize]byte) (quotes, backslashes, letters, controls, high uint64)
