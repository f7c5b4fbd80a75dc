package report

import (
	"fmt"
	"io"
	"strings"
	"testing"
	"text/tabwriter"

	"github.com/stretchr/testify/require"
)

func TestTablePadsByDisplayWidth(t *testing.T) {
	tests := []struct {
		name, cell, want string
	}{
		{name: "ASCII", cell: "search", want: "TOOL    CALLS\nsearch  1\n"},
		{name: "Chinese takes two columns", cell: "读取文件", want: "TOOL      CALLS\n读取文件  1\n"},
		{name: "an emoji takes two", cell: "🔍", want: "TOOL  CALLS\n🔍    1\n"},
		{name: "a combining accent takes none", cell: "cafe\u0301", want: "TOOL  CALLS\ncafe\u0301  1\n"},
		{name: "a tab in a cell is escaped", cell: "a\tb", want: "TOOL  CALLS\na\\tb  1\n"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			var out strings.Builder
			table := NewTable(&out)
			table.Row("TOOL", "CALLS")
			table.Row(test.cell, "1")

			require.NoError(t, table.Flush())
			require.Equal(t, test.want, out.String())
		})
	}
}

func TestTableMatchesTabwriterForNarrowText(t *testing.T) {
	const rows = "\n\tBEFORE\tAFTER\nC→S\t12µs\t\nclipped…\t\tlast and longest\n"
	var want, got strings.Builder
	writers := []interface {
		io.Writer
		Flush() error
	}{tabwriter.NewWriter(&want, 0, 0, 2, ' ', 0), NewTable(&got)}

	for _, w := range writers {
		fmt.Fprint(w, rows)
		require.NoError(t, w.Flush())
	}

	require.Equal(t, want.String(), got.String())
}
