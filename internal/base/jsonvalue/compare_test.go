package jsonvalue

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func compare(c Comparison, before, after string) *Comparison {
	c.Compare(Decode(before), Decode(after))
	return &c
}

func TestCompare(t *testing.T) {
	tests := []struct {
		name, before, after string
		want                []string
	}{
		{name: "the same", before: `{"a":[1.0,"x"]}`, after: `{"a":[1,"x"]}`},
		{name: "a nested leaf", before: `{"a":[1,{"b":2}]}`, after: `{"a":[1,{"b":3}]}`, want: []string{"a.1.b: 2 -> 3"}},
		{
			name: "members by name", before: `{"c":1,"b":null}`, after: `{"a":2,"c":1}`,
			want: []string{"a: (absent) -> 2", "b: null -> (absent)"},
		},
		{name: "a longer array", before: `[1]`, after: `[1,2]`, want: []string{"1: (absent) -> 2"}},
		{
			name: "other types", before: `[{},[],"1"]`, after: `[[],1,{}]`,
			want: []string{"0: {} -> []", "1: [] -> 1", `2: "1" -> {}`},
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			var got []string
			for _, d := range compare(Comparison{}, test.before, test.after).First {
				got = append(got, fmt.Sprintf("%s: %s -> %s", d.Path, Spell(d.Before), Spell(d.After)))
			}
			require.Equal(t, test.want, got)
		})
	}
}

func TestCompareKeepsAFewAndCountsAll(t *testing.T) {
	c := compare(Comparison{}, `[1,2,3,4,5,6,7]`, `[]`)
	require.Len(t, c.First, 5)
	require.Equal(t, 7, c.Count)
}

func TestAMaskStandsForAnything(t *testing.T) {
	tests := []struct {
		before, after string
		differences   int
	}{
		{before: `{"a":"[redacted]"}`, after: `{"a":{"b":1}}`},
		{before: `{"a":"key [redacted] sent"}`, after: `{"a":"key abc sent"}`},
		{before: `{"a":"key [redacted] sent"}`, after: `{"a":"key abc lost"}`, differences: 1},
		{before: `{"a":"[redacted]"}`, after: `{}`, differences: 1},
		{before: `{"a":"abc"}`, after: `{"a":"[redacted]"}`, differences: 1},
	}
	for _, test := range tests {
		c := compare(Comparison{Same: Masked}, test.before, test.after)
		require.Equal(t, test.differences, c.Count, "%s and %s", test.before, test.after)
	}
}

func TestShownTakesValuesOnlyFromTheScrubbedCopies(t *testing.T) {
	raw := compare(Comparison{}, `{"log":"a s1","token":"s1"}`, `{"log":"b s2","token":"s2"}`)
	scrubbed := compare(Comparison{}, `{"log":"a *","token":"*"}`, `{"log":"b *","token":"*"}`)
	require.Equal(t, []Excerpt{
		{Path: "log", Before: `"a *"`, After: `"b *"`},
		{Path: "token", Before: "[redacted]", After: "[redacted]"},
	}, raw.Shown(scrubbed))
}

func TestExcerpts(t *testing.T) {
	x := func(n int) string { return strings.Repeat("x", n) }
	tests := []struct{ name, shared, wantStart string }{
		{name: "an early difference", shared: x(80), wantStart: x(80)},
		{name: "a late one", shared: x(500), wantStart: "…" + x(40)},
		{name: "a word starts nearby", shared: x(500) + " " + x(50), wantStart: "… " + x(50)},
		{name: "the cut is in a character", shared: x(500) + "é" + x(39), wantStart: "…" + x(39)},
	}
	for _, test := range tests {
		before, after := Excerpts(test.shared+"a", test.shared+"b")
		require.Equal(t, test.wantStart+"a", before, test.name)
		require.Equal(t, test.wantStart+"b", after, test.name)
	}
}
