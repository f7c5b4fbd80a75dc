package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/mcpotel/mcpotel/internal/base/text"
)

// maxCosts is how many rows the table of context cost shows.
const maxCosts = 10

// costRow is a server's definitions, or a tool's results.
type costRow struct {
	bytes           int64
	server, spentOn string
}

// write sets definitions and results in one table, since they fill the same context.
func (c *Cost) write(w io.Writer) {
	rows := c.rows()
	if len(rows) == 0 {
		return
	}

	fmt.Fprintln(w)
	table := NewTable(w)
	table.Row("CONTEXT", "SERVER", "SPENT ON")
	for _, row := range rows[:min(len(rows), maxCosts)] {
		table.Row(text.Size(row.bytes), row.server, row.spentOn)
	}
	_ = table.Flush() // WriteText reports a failed write

	if more := len(rows) - maxCosts; more > 0 {
		fmt.Fprintf(w, "and %d more; --json lists all\n", more)
	}
}

// rows has the largest first.
func (c *Cost) rows() []costRow {
	var rows []costRow
	for _, server := range c.Definitions {
		if len(server.Tools) > 0 {
			rows = append(rows, costRow{bytes: server.Bytes, server: server.Server, spentOn: server.describe()})
		}
	}
	for _, tool := range c.Results {
		rows = append(rows, costRow{bytes: tool.Bytes, server: tool.Server, spentOn: tool.describe()})
	}
	slices.SortStableFunc(rows, func(a, b costRow) int { return cmp.Compare(b.bytes, a.bytes) })
	return rows
}

func (s *ServerCost) describe() string {
	largest := s.Tools[0]
	description := "the definition of " + largest.Tool
	if len(s.Tools) > 1 {
		description = fmt.Sprintf("the definitions of %d tools; the largest is %s, %s",
			len(s.Tools), largest.Tool, text.Size(largest.Bytes))
	}
	if !s.Whole {
		description += " (pages are missing)"
	}
	return description
}

func (r *ResultCost) describe() string {
	description := text.Count(r.Results, "result") + " of " + r.Tool
	if r.Results > 1 {
		description += "; the largest is " + text.Size(r.Largest)
	}
	return description
}
