package toolset

import (
	"cmp"
	"maps"
	"slices"
	"time"
)

// Listing is every tool that a server listed to one run.
type Listing struct {
	// Tools has the JSON of each tool as it was first listed, by name.
	Tools map[string]string
	// Changed has the last JSON of the tools whose definition changed after that.
	Changed map[string]string
	// Run is the id of the run, and Client the name of the client that was last given a page.
	Run, Client string

	sawWholeList bool
	// declaredNone says that the server's capabilities have no tools.
	declaredNone bool
	// byCommand has the last whole list of each server with this label, by its command line.
	byCommand map[string]Names
	// pager is that of the client which was last given a page.
	pager   *Pager
	updated time.Time
}

func newListing() *Listing {
	return &Listing{
		Tools:     map[string]string{},
		Changed:   map[string]string{},
		byCommand: map[string]Names{},
	}
}

// None is the listing of a server that is gone.
func None() *Listing { return &Listing{sawWholeList: true} }

// Whole reports whether all of the server's tools are known, so that one which is missing was not offered.
func (l *Listing) Whole() bool {
	hasNone := l.declaredNone && len(l.Tools) == 0
	return l.sawWholeList || hasNone || l.pager.Unfollowed() != nil
}

// Mixed reports whether servers with different commands and different tools share the label.
func (l *Listing) Mixed() bool {
	lists := slices.Collect(maps.Values(l.byCommand))
	return slices.ContainsFunc(lists, func(names Names) bool { return !maps.Equal(names, lists[0]) })
}

// First is the tools as they were first listed.
func (l *Listing) First() Tools { return l.define(nil) }

// Last is the tools with their changes.
func (l *Listing) Last() Tools { return l.define(l.Changed) }

func (l *Listing) define(changed map[string]string) Tools {
	tools := Tools{}
	for name, first := range l.Tools {
		tools[name] = Define(Decode(cmp.Or(changed[name], first)))
	}
	return tools
}

// betterThan prefers a whole listing, and then the later one.
func (l *Listing) betterThan(other *Listing) bool {
	if l.Whole() != other.Whole() {
		return l.Whole()
	}
	return l.updated.After(other.updated)
}
