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

func TestAddRange(t *testing.T) {
	tests := []struct {
		name    string
		add     Range
		wantNew bool
		want    []Range
		wantLen int64
	}{
		{name: "within a range", add: Range{4, 5}, want: []Range{{3, 5}, {9, 10}}, wantLen: 5},
		{name: "before all", add: Range{1, 1}, wantNew: true, want: []Range{{1, 1}, {3, 5}, {9, 10}}, wantLen: 6},
		{name: "touching one", add: Range{6, 7}, wantNew: true, want: []Range{{3, 7}, {9, 10}}, wantLen: 7},
		{name: "filling the gap", add: Range{6, 8}, wantNew: true, want: []Range{{3, 10}}, wantLen: 8},
		{name: "over all", add: Range{2, 12}, wantNew: true, want: []Range{{2, 12}}, wantLen: 11},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			var s Set
			s.AddRange(3, 5)
			s.AddRange(9, 10)

			require.Equal(t, test.wantNew, s.AddRange(test.add.First, test.add.Last))
			require.Equal(t, test.want, s.ranges)
			require.Equal(t, test.wantLen, s.Len())
		})
	}
}

func TestEmptySet(t *testing.T) {
	var s Set
	require.Zero(t, s.Max())
	require.Zero(t, s.Missing())
	require.Empty(t, s.Gaps())
	require.False(t, s.Covers(1, 1))
}
