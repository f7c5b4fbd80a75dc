package ids

import (
	"encoding/hex"
	"testing"

	"github.com/stretchr/testify/require"
)

// The wanted values are the start of what sha256sum gives for the bytes in the comments.
func TestIDsNeverChange(t *testing.T) {
	// \x02ab\x01c
	trace := Trace("ab", "c")
	require.Equal(t, "c150b536a0d7450f5d040d8dac8f6924", hex.EncodeToString(trace[:]))
	require.Equal(t, "c150b536a0d7450f", Short("ab", "c"))

	// \x02s1\x0217\x04call
	span := Span("s1", 17, "call")
	require.Equal(t, "98336fdbe38af9bc", hex.EncodeToString(span[:]))
}

func TestPartsDoNotRunTogether(t *testing.T) {
	require.NotEqual(t, Short("ab", "c"), Short("a", "bc"))
	require.NotEqual(t, Short("a"), Short("a", ""))
}
