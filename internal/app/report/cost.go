package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"go.opentelemetry.io/collector/pdata/pcommon"

	"github.com/mcpotel/mcpotel/internal/base/text"
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/spans"
	"github.com/mcpotel/mcpotel/internal/model/toolset"
)

// maxCosts is how many of each the text form shows.
const maxCosts = 10

// Cost is what goes into a model's context, heaviest first.
type Cost struct {
	Definitions []ServerCost `json:"definitions"`
	Results     []ResultCost `json:"results"`
}

// ServerCost is the definitions of a server's tools, each counted once.
type ServerCost struct {
	Server string `json:"server"`
	Bytes  int64  `json:"bytes"`
	// Whole says that a list was seen from its first page to its last.
	Whole bool       `json:"whole"`
	Tools []ToolCost `json:"tools"`
}

// ToolCost is one definition, as compact JSON.
type ToolCost struct {
	Tool  string `json:"tool"`
	Bytes int64  `json:"bytes"`
}

// ResultCost is all that one tool returned.
type ResultCost struct {
	Server  string `json:"server"`
	Tool    string `json:"tool"`
	Results int64  `json:"results"`
	Bytes   int64  `json:"bytes"`
	Largest int64  `json:"max_bytes"`
}

func (c *ResultCost) add(m pcommon.Map) {
	size := spans.Int(m, attr.ResponseSize)
	if result := spans.Str(m, attr.ToolResult); result != "" && spans.Str(m, attr.Response) != "" {
		size = int64(len(result))
	}
	if size > 0 {
		c.Results, c.Bytes, c.Largest = c.Results+1, c.Bytes+size, max(c.Largest, size)
	}
}

func costOf(servers map[string]*toolset.Listing, tools []Tool) Cost {
	c := Cost{Definitions: []ServerCost{}, Results: []ResultCost{}}
	for _, label := range toolset.Sorted(servers) {
		l := servers[label]
		s := ServerCost{Server: label, Whole: l.Whole(), Tools: []ToolCost{}}
		for _, name := range toolset.Sorted(l.Tools) {
			size := int64(len(gjson.Get(cmp.Or(l.Changed[name], l.Tools[name]), "@ugly").Raw))
			s.Bytes, s.Tools = s.Bytes+size, append(s.Tools, ToolCost{name, size})
		}
		slices.SortStableFunc(s.Tools, func(a, b ToolCost) int { return cmp.Compare(b.Bytes, a.Bytes) })
		c.Definitions = append(c.Definitions, s)
	}
	slices.SortStableFunc(c.Definitions, func(a, b ServerCost) int { return cmp.Compare(b.Bytes, a.Bytes) })
	for _, t := range tools {
		if t.cost.Results > 0 {
			t.cost.Server, t.cost.Tool = t.Server, t.Tool
			c.Results = append(c.Results, t.cost)
		}
	}
	slices.SortStableFunc(c.Results, func(a, b ResultCost) int { return cmp.Compare(b.Bytes, a.Bytes) })
	return c
}

// Bytes sums up each of the two kinds.
func (c *Cost) Bytes() (definitions, results int64) {
	for _, s := range c.Definitions {
		definitions += s.Bytes
	}
	for _, r := range c.Results {
		results += r.Bytes
	}
	return definitions, results
}

// write sets definitions and results in one table, since they fill the same context.
func (c *Cost) write(w io.Writer) {
	type row struct {
		bytes        int64
		server, what string
	}
	var rows []row
	for _, s := range c.Definitions {
		if len(s.Tools) == 0 {
			continue
		}
		what := "the definition of " + s.Tools[0].Tool
		if len(s.Tools) > 1 {
			what = fmt.Sprintf("the definitions of %d tools; the largest is %s, %s", len(s.Tools), s.Tools[0].Tool, text.Size(s.Tools[0].Bytes))
		}
		if !s.Whole {
			what += " (pages are missing)"
		}
		rows = append(rows, row{s.Bytes, s.Server, what})
	}
	for _, r := range c.Results {
		what := text.Count(r.Results, "result") + " of " + r.Tool
		if r.Results > 1 {
			what += "; the largest is " + text.Size(r.Largest)
		}
		rows = append(rows, row{r.Bytes, r.Server, what})
	}
	if len(rows) == 0 {
		return
	}
	slices.SortStableFunc(rows, func(a, b row) int { return cmp.Compare(b.bytes, a.bytes) })
	table := NewTable(w)
	fmt.Fprintln(table, "\nCONTEXT\tSERVER\tSPENT ON")
	for _, r := range rows[:min(len(rows), maxCosts)] {
		fmt.Fprintln(table, strings.Join([]string{text.Size(r.bytes), text.Inert(r.server), text.Inert(r.what)}, "\t"))
	}
	_ = table.Flush() // the caller's flush reports it
	if more := len(rows) - maxCosts; more > 0 {
		fmt.Fprintf(w, "and %d more; --json lists all\n", more)
	}
}
