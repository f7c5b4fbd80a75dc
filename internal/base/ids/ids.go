// Package ids derives ids from what they name, so that reading a recording twice gives the same spans.
package ids

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"strconv"
)

func digest(parts ...string) [sha256.Size]byte {
	buf := make([]byte, 0, 128)
	for _, part := range parts {
		buf = append(binary.AppendUvarint(buf, uint64(len(part))), part...)
	}
	return sha256.Sum256(buf)
}

// Trace derives a trace id.
func Trace(parts ...string) [16]byte {
	sum := digest(parts...)
	return [16]byte(sum[:])
}

// Span derives the id of the span that plays role for item n of scope, such as a frame of a session.
func Span(scope string, n int64, role string) [8]byte {
	sum := digest(scope, strconv.FormatInt(n, 10), role)
	return [8]byte(sum[:])
}

// Short derives an id of 16 hex digits.
func Short(parts ...string) string {
	sum := digest(parts...)
	return hex.EncodeToString(sum[:8])
}
