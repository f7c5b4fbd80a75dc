//go:build !amd64

package jsonscan

// hasBlocks says that classify may be called. Only amd64 has it.
const hasBlocks = false

func classify(*[blockSize]byte) (quotes, backslashes, letters, controls, high uint64) {
	panic("hasBlocks is false")
}
