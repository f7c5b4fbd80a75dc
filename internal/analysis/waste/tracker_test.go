package waste_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/call"
	"github.com/mcpotel/mcpotel/internal/model/finding"
)

func TestASumGrowsOnceInEachBatch(t *testing.T) {
	found := attached(t, 10, 10, slices.Repeat([]span{tool("query", "{}", kilobytes(40))}, 25))

	var counts []int64
	for _, f := range found {
		require.Equal(t, found[0].ID, f.ID)
		counts = append(counts, f.Count)
	}
	require.Equal(t, []int64{10, 20, 25}, counts)
	require.Equal(t, &finding.Waste{Bytes: 1_000_000, Tokens: new(int64(250_000))}, found[2].Wasted)
	require.Equal(t, call.Lines{First: 1, Last: 25}, found[2].Lines)
}

func TestLinesAndSamplesKeepToTheirFile(t *testing.T) {
	query := func(size int) span { return tool("query", fmt.Sprint(size), kilobytes(size)) }
	found := attached(t, 10, 10, []span{query(90), query(40), query(50).with(file, "b.jsonl"), query(60).with(file, "b.jsonl")})

	require.Len(t, found, 1)
	require.Equal(t, call.Lines{First: 3, Last: 4}, found[0].Lines)
	require.Equal(t, []finding.Sample{
		{Of: "elsewhere", Text: "a.jsonl:1: 87.9 KiB from 90"},
		{Text: "58.6 KiB from 60", Lines: call.Lines{First: 4, Last: 4}},
		{Text: "48.8 KiB from 50", Lines: call.Lines{First: 3, Last: 3}},
	}, found[0].Samples)
}

func TestAForgottenRunKeepsItsFinding(t *testing.T) {
	large := tool("query", "{}", kilobytes(40))
	all := []span{large, large, large.with(attr.RunID, "r2"), large}

	require.Len(t, lastForms(attached(t, 2, 1, all)), 2)
	require.Len(t, lastForms(attached(t, 1, 1, all)), 3)
}

func TestARunHasRoomForSoManyTools(t *testing.T) {
	var all []span
	for i := range 150 {
		all = append(all, tool(fmt.Sprint("tool", i), "{}", kilobytes(40)))
	}
	require.Len(t, attached(t, 10, 10, all), 100)
}
