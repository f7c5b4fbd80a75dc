package viewer

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/mcpotel/mcpotel/internal/analysis/redact"
	"github.com/mcpotel/mcpotel/internal/app/report"
)

// tool is one that was listed or called, and what it cost.
type tool struct {
	report.Tool
	Definition      string `json:"definition"`
	DefinitionBytes int64  `json:"definition_bytes"`
	ResultBytes     int64  `json:"result_bytes"`
}

// toolsOf lists them by server, the costliest first.
func toolsOf(r *report.Report, scrubber *redact.Scrubber) []tool {
	byName := map[[2]string]*tool{}
	find := func(server, name string) *tool {
		name = scrubber.Name(name)
		key := [2]string{server, name}
		if byName[key] == nil {
			byName[key] = &tool{Tool: report.Tool{Server: server, Tool: name}}
		}
		return byName[key]
	}
	for _, called := range r.Tools {
		find(called.Server, called.Tool).Tool = called
	}
	for _, cost := range r.Context.Results {
		find(cost.Server, cost.Tool).ResultBytes = cost.Bytes
	}
	for _, server := range r.Context.Definitions {
		listing := r.Listings[server.Server]
		for _, cost := range server.Tools {
			// The scrubber spares a schema only where the protocol has one.
			list := scrubber.Within([]string{"result"}, `{"tools":[`+cmp.Or(listing.Changed[cost.Tool], listing.Tools[cost.Tool])+"]}")
			t := find(server.Server, cost.Tool)
			t.DefinitionBytes, t.Definition = cost.Bytes, gjson.Get(list, "tools.0").Raw
		}
	}
	tools := []tool{}
	for _, t := range byName {
		tools = append(tools, *t)
	}
	slices.SortFunc(tools, func(a, b tool) int {
		return cmp.Or(strings.Compare(a.Server, b.Server), cmp.Compare(b.ResultBytes+b.DefinitionBytes, a.ResultBytes+a.DefinitionBytes), strings.Compare(a.Tool.Tool, b.Tool.Tool))
	})
	return tools
}
