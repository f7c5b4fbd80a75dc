package process

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestLineageEndsWhereTheTreeDoes(t *testing.T) {
	for name, test := range map[string]struct {
		processes map[int]info
		want      []int
	}{
		"at the root":       {processes: map[int]info{3: {parent: 2}, 2: {parent: 1}, 1: {}}, want: []int{3, 2, 1}},
		"at a reused pid":   {processes: map[int]info{3: {parent: 2}, 2: {started: time.Unix(1, 0)}}, want: []int{3}},
		"on an odd system":  {},
		"in time, in a rut": {processes: map[int]info{3: {parent: 3}}, want: slices.Repeat([]int{3}, maxGenerations)},
	} {
		inspect := func(pid int) (info, bool) {
			p, ok := test.processes[pid]
			p.pid = pid
			return p, ok
		}

		var want []string
		for _, pid := range test.want {
			want = append(want, info{pid: pid}.id("scope"))
		}
		require.Equal(t, want, slices.Collect(lineage(3, "scope", inspect)), name)
	}
}
