package seqset

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAgreesWithAMap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var s Set
	members := map[int64]bool{}
	for range 600 {
		n := 1 + random.Int64N(60)
		require.Equal(t, !members[n], s.Add(n))
		members[n] = true

		var missing int64
		for _, gap := range s.Gaps() {
			for m := gap.First; m <= gap.Last; m++ {
				require.False(t, members[m])
				missing++
			}
		}
		require.Equal(t, s.Max()-int64(len(members)), missing)
		require.Equal(t, missing, s.Missing())
		require.Equal(t, members[n+1] && members[n+2], s.Covers(n, n+2))
	}
	require.Len(t, s.ranges, 1)
}
