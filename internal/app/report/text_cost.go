package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/mcpotel/mcpotel/internal/base/text"
	"github.com/mcpotel/mcpotel/internal/model/host"
)

// maxCosts is how many rows the table of context cost shows.
const maxCosts = 10

// costRow is a server's definitions, or a tool's results.
type costRow struct {
	bytes int64
	// atMost says that the model may have been given only a part of the bytes.
	atMost          bool
	server, spentOn string
}

func (r costRow) size() string {
	if r.atMost {
		return "up to " + text.Size(r.bytes)
	}
	return text.Size(r.bytes)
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
		table.Row(row.size(), row.server, row.spentOn)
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
			rows = append(rows, server.row())
		}
	}
	for _, tool := range c.Results {
		rows = append(rows, tool.row())
	}
	slices.SortStableFunc(rows, func(a, b costRow) int { return cmp.Compare(b.bytes, a.bytes) })
	return rows
}

func (s *ServerCost) row() costRow {
	row := costRow{bytes: s.Bytes, server: s.Server}
	switch deferrer := host.OfClient(s.DeferredBy); {
	case deferrer == nil:
		row.spentOn = s.describeAll()
	case s.LoadedBytes == nil:
		row.atMost = true
		row.spentOn = fmt.Sprintf("%s, which %s by default defers until the model asks",
			text.Count(len(s.Tools), "definition"), deferrer.Title)
	default:
		row.bytes = *s.LoadedBytes
		row.spentOn = fmt.Sprintf("%d of %s; %s deferred the other %s",
			s.countLoaded(), text.Count(len(s.Tools), "definition"), deferrer.Title, text.Size(s.Bytes-row.bytes))
	}

	if !s.Whole {
		row.spentOn += " (pages are missing)"
	}
	return row
}

func (s *ServerCost) describeAll() string {
	largest := s.Tools[0]
	if len(s.Tools) == 1 {
		return "the definition of " + largest.Tool
	}
	return fmt.Sprintf("the definitions of %d tools; the largest is %s, %s",
		len(s.Tools), largest.Tool, text.Size(largest.Bytes))
}

func (s *ServerCost) countLoaded() int {
	loaded := 0
	for _, tool := range s.Tools {
		if !tool.Deferred {
			loaded++
		}
	}
	return loaded
}

func (r *ResultCost) row() costRow {
	row := costRow{bytes: r.Bytes, server: r.Server, spentOn: text.Count(r.Results, "result") + " of " + r.Tool}
	if r.ToScripts > 0 {
		row.atMost = true
		row.spentOn += ", by way of a script"
	}
	if r.Results > 1 {
		row.spentOn += "; the largest is " + text.Size(r.Largest)
	}
	return row
}
