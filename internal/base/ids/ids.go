// Package ids derives ids from what they name, so that reading a recording twice gives the same spans.
//
// An id is the start of a SHA-256 hash. Backends, reports and file names hold these ids,
// so the derivation must stay the same from release to release.
package ids

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"strconv"
)

// digest hashes each part after its length, so that ("ab", "c") and ("a", "bc") differ.
func digest(parts ...string) [sha256.Size]byte {
	buf := make([]byte, 0, 128)
	for _, part := range parts {
		buf = binary.AppendUvarint(buf, uint64(len(part)))
		buf = append(buf, part...)
	}
	return sha256.Sum256(buf)
}

// Trace derives a trace id.
func Trace(parts ...string) [16]byte {
	sum := digest(parts...)
	return [16]byte(sum[:])
}

// Span derives a span id for item n of scope, such as the nth frame of a session.
// role tells apart several spans that are made from one item.
func Span(scope string, n int64, role string) [8]byte {
	sum := digest(scope, strconv.FormatInt(n, 10), role)
	return [8]byte(sum[:])
}

// Short derives an id of 16 hex digits.
func Short(parts ...string) string {
	sum := digest(parts...)
	return hex.EncodeToString(sum[:8])
}
