package toolset_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/mcpotel/mcpotel/internal/dev/testkit"
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/spans"
	"github.com/mcpotel/mcpotel/internal/model/toolset"
	"github.com/mcpotel/mcpotel/internal/wire/mcp"
)

// reply is a successful call to the server "files". Each command has a session of its own.
type reply struct{ run, command, method, result string }

// listingOf returns what a catalog makes of replies that came a second apart.
func listingOf(replies ...reply) *toolset.Listing {
	batch := spans.NewBatch()
	for i, r := range replies {
		source := spans.Source{Service: "files", Session: "session of " + r.command}
		start := batch.Add(source)
		start.Attributes().PutStr(attr.Kind, attr.KindStart)
		start.Attributes().PutStr(attr.Line, r.command)

		span := batch.Add(source)
		span.SetName(r.method)
		spans.SetTimes(span, testkit.Epoch, testkit.Epoch.Add(time.Duration(i)*time.Second))
		span.Attributes().PutStr(attr.RunID, r.run)
		span.Attributes().PutStr(attr.Outcome, attr.OK)
		span.Attributes().PutStr(attr.Response, `{"result":`+r.result+`}`)
	}

	var catalog toolset.Catalog
	catalog.Add(batch.Take())
	return catalog.Servers()["files"]
}

func TestCatalogPicksAListing(t *testing.T) {
	const (
		onlyA    = `{"tools":[{"name":"a"}]}`
		onlyB    = `{"tools":[{"name":"b"}]}`
		bAndMore = `{"tools":[{"name":"b"}],"nextCursor":"2"}`
	)
	list := func(run, command, result string) reply {
		return reply{run: run, command: command, method: mcp.ListTools, result: result}
	}
	tests := []struct {
		name         string
		replies      []reply
		tools        []string
		whole, mixed bool
	}{
		{
			name:    "the later run",
			replies: []reply{list("1", "x", onlyA), list("2", "x", onlyB)},
			tools:   []string{"b"},
			whole:   true,
		},
		{
			name:    "a whole list",
			replies: []reply{list("1", "x", onlyA), list("2", "x", bAndMore)},
			tools:   []string{"a"},
			whole:   true,
		},
		{name: "part of a list", replies: []reply{list("1", "x", bAndMore)}, tools: []string{"b"}},
		{name: "no tools", replies: []reply{{method: mcp.Initialize, result: `{"capabilities":{}}`}}, whole: true},
		{
			name:    "two servers with one label",
			replies: []reply{list("1", "x", onlyA), list("1", "y", onlyB)},
			tools:   []string{"a", "b"},
			whole:   true,
			mixed:   true,
		},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			listing := listingOf(tt.replies...)
			require.NotNil(t, listing)
			assert.Equal(t, tt.tools, toolset.Sorted(listing.Tools))
			assert.Equal(t, tt.whole, listing.Whole())
			assert.Equal(t, tt.mixed, listing.Mixed())
		})
	}
}

func TestAServerThatWasNotAskedHasNoListing(t *testing.T) {
	assert.Nil(t, listingOf(reply{method: mcp.Initialize, result: `{"capabilities":{"tools":{}}}`}))
}

func TestListingKeepsTheFirstAndTheLastDefinition(t *testing.T) {
	listing := listingOf(
		reply{method: mcp.ListTools, result: `{"tools":[{"name":"a","title":"one"},{"name":"b"}]}`},
		reply{method: mcp.ListTools, result: `{"tools":[{"name":"a","title":"two"},{"name":"b","title":""}]}`},
	)

	assert.Equal(t, toolset.Tools{"a": {"title": "one"}, "b": {}}, listing.First())
	assert.Equal(t, toolset.Tools{"a": {"title": "two"}, "b": {}}, listing.Last())
	assert.Equal(t, []string{"a"}, toolset.Sorted(listing.Changed), "another spelling is no change")
}
