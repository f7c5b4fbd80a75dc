//go:build !amd64

package jsonscan

const hasBlocks = false

func classify(*[blockSize]byte) (quotes, backslashes, letters, controls, high uint64) {
	panic("hasBlocks is false")
}
