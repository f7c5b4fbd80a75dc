package toolset

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/spans"
	"github.com/mcpotel/mcpotel/internal/wire/mcp"
)

// Catalog collects what each server listed, from spans that still have their payloads.
type Catalog struct {
	servers  map[string]map[string]*Listing // by label and run
	pagers   map[channel]*Pager
	commands map[string]string // by session
	// texts keeps one copy of a definition, however many runs saw it.
	texts map[string]string
}

type channel struct {
	session string
	client  int64
}

// Listing is every tool that a server listed to one run.
type Listing struct {
	// Tools holds each as it was first listed, and Changed the last form of those that changed after that.
	Tools, Changed map[string]string

	// toolless says that its handshake declared none.
	whole, toolless bool
	byCommand       map[string]Names
	pager           *Pager
	latest          time.Time
}

// Whole reports whether a list was seen from its first page to its last.
func (l *Listing) Whole() bool {
	return l.whole || l.toolless && len(l.Tools) == 0 || l.pager.Unfollowed() != nil
}

// None is the listing of a server that is gone.
func None() *Listing { return &Listing{whole: true} }

// Mixed reports whether servers with other commands and other tools share the label.
func (l *Listing) Mixed() bool {
	lists := slices.Collect(maps.Values(l.byCommand))
	return slices.ContainsFunc(lists, func(names Names) bool { return !maps.Equal(names, lists[0]) })
}

// Add takes a batch of spans.
func (c *Catalog) Add(td ptrace.Traces) {
	for resource, span := range spans.All(td) {
		m := span.Attributes()
		if spans.Str(m, attr.Kind) == attr.KindStart {
			c.init()
			c.commands[spans.Str(resource, attr.Session)] = spans.Str(m, attr.Line)
		}
		if name := span.Name(); name != mcp.ListTools && name != mcp.Initialize && name != mcp.Discover || spans.Str(m, attr.Outcome) != attr.OK {
			continue
		}
		result, source := gjson.Get(spans.Str(m, attr.Response), "result"), spans.SourceOf(resource)
		if !result.Exists() || span.Name() != mcp.ListTools && !DeclaresNone(result.Get("capabilities")) {
			continue
		}
		l := c.listing(source, spans.Str(m, attr.RunID), spans.Int(m, attr.Peer))
		if span.Name() != mcp.ListTools {
			l.toolless, l.latest = true, span.EndTimestamp().AsTime()
			continue
		}
		page, whole := l.pager.Take(gjson.Get(spans.Str(m, attr.Request), "params"), result)
		l.whole, l.latest = l.whole || whole != nil, span.EndTimestamp().AsTime()
		if whole != nil {
			l.byCommand[c.commands[source.Session]] = whole
		}
		for _, tool := range page {
			switch first, known := l.Tools[tool.Name]; {
			case !known:
				l.Tools[tool.Name] = c.keep(tool.Raw)
			case first != tool.Raw && Compare(Define(Decode(first)), Define(Decode(tool.Raw))) != nil:
				l.Changed[tool.Name] = c.keep(tool.Raw)
			}
		}
	}
}

// DeclaresNone reports whether a server's capabilities say that it has no tools.
func DeclaresNone(capabilities gjson.Result) bool {
	return capabilities.IsObject() && !capabilities.Get("tools").Exists()
}

func (c *Catalog) init() {
	if c.servers == nil {
		c.servers, c.pagers, c.texts, c.commands = map[string]map[string]*Listing{}, map[channel]*Pager{}, map[string]string{}, map[string]string{}
	}
}

func (c *Catalog) listing(source spans.Source, run string, client int64) *Listing {
	if c.init(); c.servers[source.Service] == nil {
		c.servers[source.Service] = map[string]*Listing{}
	}
	runs, on := c.servers[source.Service], channel{source.Session, client}
	if runs[run] == nil {
		runs[run] = &Listing{Tools: map[string]string{}, Changed: map[string]string{}, byCommand: map[string]Names{}}
	}
	if c.pagers[on] == nil {
		c.pagers[on] = new(Pager)
	}
	runs[run].pager = c.pagers[on]
	return runs[run]
}

func (c *Catalog) keep(raw string) string {
	if c.texts[raw] == "" {
		raw = strings.Clone(raw)
		c.texts[raw] = raw
	}
	return c.texts[raw]
}

// Servers returns each server's listing to the latest run that saw a whole one, or else any.
func (c *Catalog) Servers() map[string]*Listing {
	servers := map[string]*Listing{}
	for label, runs := range c.servers {
		for _, run := range Sorted(runs) {
			if l, best := runs[run], servers[label]; best == nil || l.Whole() && !best.Whole() || l.Whole() == best.Whole() && l.latest.After(best.latest) {
				servers[label] = l
			}
		}
	}
	return servers
}

// First is the tools as they were first listed.
func (l *Listing) First() Tools { return l.define(nil) }

// Last is the tools with their changes.
func (l *Listing) Last() Tools { return l.define(l.Changed) }

func (l *Listing) define(changed map[string]string) Tools {
	tools := Tools{}
	for name, raw := range l.Tools {
		tools[name] = Define(Decode(cmp.Or(changed[name], raw)))
	}
	return tools
}

// Tools are one server's, by name.
type Tools map[string]Definition

// The kinds of Drift.
const (
	Added   = "added"
	Removed = "removed"
	Changed = "changed"
)

// Drift is a tool that was added or removed, or a field of one that changed.
type Drift struct {
	Server string `json:"server"`
	Tool   string `json:"tool"`
	Kind   string `json:"change"`
	*Change
}

// Drifts compares two whole sets of a server's tools.
func Drifts(server string, before, after Tools) (drifts []Drift) {
	for _, name := range Sorted(before) {
		if after[name] == nil {
			drifts = append(drifts, Drift{server, name, Removed, nil})
			continue
		}
		for _, change := range Compare(before[name], after[name]) {
			drifts = append(drifts, Drift{server, name, Changed, &change})
		}
	}
	for _, name := range Sorted(after) {
		if before[name] == nil {
			drifts = append(drifts, Drift{server, name, Added, nil})
		}
	}
	return drifts
}

// Line tells of the drift without its excerpts.
func (d *Drift) Line() string {
	if d.Change != nil {
		return d.Server + ": " + d.Tool + " changed in " + d.Where()
	}
	return d.Server + ": " + d.Tool + " was " + d.Kind
}
