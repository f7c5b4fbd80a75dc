package diff

import (
	"maps"
	"slices"

	"github.com/mcpotel/mcpotel/internal/model/toolset"
)

// isBreaking reports whether a change of tools is a regression. A new tool breaks nobody.
func isBreaking(drift *toolset.Drift) bool { return drift.Kind != toolset.Added }

// toolDrifts compares the tools of each server that listed them on both sides, and notes the other servers.
func (c *comparison) toolDrifts() []toolset.Drift {
	drifts := []toolset.Drift{}
	listedBefore := c.before.Report.Listings
	listedOnlyAfter := maps.Clone(c.after.Report.Listings)

	for _, server := range toolset.Sorted(listedBefore) {
		label := c.labelAfter(server)
		delete(listedOnlyAfter, label)

		before := listedBefore[server]
		after := c.listingAfter(label)
		if after == nil {
			c.note("The tools of " + server + " are not compared: the later run has no list of them.")
			continue
		}
		if !before.Whole() || !after.Whole() {
			c.note("Only some tools of " + server + " are compared: pages of a list are missing.")
		}
		drifts = append(drifts, certainDrifts(label, before, after)...)
	}

	for _, server := range toolset.Sorted(listedOnlyAfter) {
		c.note("The tools of " + server + " are not compared: the earlier run has no list of them.")
	}
	return drifts
}

// listingAfter is a server's tools in the later run, or nil if they are not known.
// A server that is missing from a run with other servers is gone, and so are its tools.
func (c *comparison) listingAfter(label string) *toolset.Listing {
	if present := c.after.servers(); len(present) > 0 && !slices.Contains(present, label) {
		return toolset.None()
	}
	return c.after.Report.Listings[label]
}

// certainDrifts leaves out a tool that only seems added or removed, since it may be on a page that is missing.
func certainDrifts(server string, before, after *toolset.Listing) []toolset.Drift {
	return slices.DeleteFunc(toolset.Drifts(server, before.Last(), after.Last()), func(drift toolset.Drift) bool {
		switch drift.Kind {
		case toolset.Added:
			return !before.Whole()
		case toolset.Removed:
			return !after.Whole()
		default:
			return false
		}
	})
}
