package toolset

import (
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/mcpotel/mcpotel/internal/base/text"
)

// A Pager follows up to maxOpenLists lists at once, each of up to maxTools tools.
const (
	maxOpenLists = 16
	maxTools     = 100_000
)

// Listed is one tool on a page.
type Listed struct {
	Name string
	// Raw is the tool's JSON. It shares memory with the response.
	Raw string
}

// Names is a set of tools.
type Names map[string]bool

// Pager joins the pages of one client's tool lists. The zero value is ready to use.
type Pager struct {
	// open has the names so far of each unfinished list, by the cursor that continues it.
	open map[string]Names
}

// Take reads the params and the result of a tools/list call, and returns the tools on its page.
// If that is the last page, and all before it were seen, whole names every tool. Otherwise whole is nil.
func (p *Pager) Take(params, result gjson.Result) (page []Listed, whole Names) {
	page, ok := readPage(result)
	if !ok {
		return nil, nil
	}
	names, ok := p.resume(params.Get("cursor"))
	if !ok {
		return page, nil
	}
	for _, tool := range page {
		names[tool.Name] = true
	}

	next := result.Get("nextCursor")
	if next.Type == gjson.Null {
		return page, names
	}
	p.suspend(next.String(), names)
	return page, nil
}

// readPage returns the tools in a result. ok is false if the result is no page of a list.
func readPage(result gjson.Result) (page []Listed, ok bool) {
	tools := result.Get("tools")
	// A list that is null or missing has no tools.
	isEmptyList := result.IsObject() && tools.Type == gjson.Null
	if !tools.IsArray() && !isEmptyList {
		return nil, false
	}

	for tool := range tools.Values() {
		if name := tool.Get("name"); name.Type == gjson.String {
			page = append(page, Listed{Name: text.Name(name.Str), Raw: tool.Raw})
		}
	}
	return page, true
}

// resume returns the names on the pages before a cursor. ok is false if those pages were not seen.
func (p *Pager) resume(cursor gjson.Result) (names Names, ok bool) {
	if cursor.Type == gjson.Null {
		return Names{}, true
	}
	if names, known := p.open[cursor.String()]; known {
		delete(p.open, cursor.String())
		return names, true
	}
	// To most servers, an empty cursor that they did not give means the start.
	if cursor.String() == "" {
		return Names{}, true
	}
	return nil, false
}

// suspend keeps the names of a list until its next page comes.
func (p *Pager) suspend(cursor string, names Names) {
	if p.open == nil || len(p.open) == maxOpenLists {
		p.open = map[string]Names{}
	}
	if len(names) <= maxTools {
		p.open[strings.Clone(cursor)] = names
	}
}

// Unfollowed is the list that stopped at an empty cursor, or nil.
// An empty cursor is valid, but many servers and clients take it for the end.
func (p *Pager) Unfollowed() Names { return p.open[""] }

// Sorted lists the keys of any map in order.
func Sorted[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
