package version

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestString(t *testing.T) {
	require.NotEmpty(t, String(), "the toolchain's record stands in for a release")

	stamped = "v1.2.3"
	t.Cleanup(func() { stamped = "" })
	require.Equal(t, "v1.2.3", String())
}
