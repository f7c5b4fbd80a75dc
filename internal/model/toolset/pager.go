package toolset

import (
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/mcpotel/mcpotel/internal/base/text"
)

// A Pager follows this many lists at once, each of up to maxTools.
const maxChains, maxTools = 16, 100_000

// Listed is one tool on a page. Raw shares memory with the response.
type Listed struct{ Name, Raw string }

// Names is a set of tools.
type Names map[string]bool

// Pager joins the pages of one client's tool lists.
type Pager struct {
	// open holds the names so far, by the cursor that continues them.
	open map[string]Names
}

// Take reads a tools/list call. If its page is the last, and all before it were seen, whole names every tool.
func (p *Pager) Take(params, result gjson.Result) (page []Listed, whole Names) {
	tools := result.Get("tools")
	if !tools.IsArray() && (!result.IsObject() || tools.Type != gjson.Null) { // a list that is null or missing has no tools
		return nil, nil
	}
	for tool := range tools.Values() {
		if name := tool.Get("name"); name.Type == gjson.String {
			page = append(page, Listed{text.Name(name.Str), tool.Raw})
		}
	}
	names := Names{}
	if cursor := params.Get("cursor"); cursor.Type != gjson.Null {
		before, known := p.open[cursor.String()]
		if delete(p.open, cursor.String()); known {
			names = before
		} else if cursor.String() != "" { // to most servers, an empty cursor that they did not give means the start
			return page, nil
		}
	}
	for _, tool := range page {
		names[tool.Name] = true
	}
	next := result.Get("nextCursor")
	if next.Type == gjson.Null {
		return page, names
	}
	if p.open == nil || len(p.open) == maxChains {
		p.open = map[string]Names{}
	}
	if len(names) <= maxTools {
		p.open[strings.Clone(next.String())] = names
	}
	return page, nil
}

// Unfollowed is the list that stopped at an empty cursor. That is a valid one, but many take it for the end.
func (p *Pager) Unfollowed() Names { return p.open[""] }

// Sorted lists the keys of any map by name.
func Sorted[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
