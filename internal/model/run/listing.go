package run

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// Summaries lists the runs, or traces, by their start.
//
// A process that was only probed is no run. Nor is the handshake of a host that names
// its conversation only in tool calls: that counts towards each conversation it served,
// as the start and end of an HTTP shim do towards each client.
// A trace with only such a handshake is left out too, unless it has findings.
func (x *Index) Summaries() []Summary {
	served := map[channel][]string{}
	listed := map[string]*Summary{}
	for id, group := range x.groups {
		if s := *group; !s.probed || s.used {
			s.Findings, s.Files = len(s.findings), maps.Clone(s.Files)
			listed[id] = &s
		}
		for on := range group.channels {
			if group.worked {
				served[on] = append(served[on], id)
			}
			if whole := (channel{session: on.session}); on != whole && listed[id] != nil && group.Source != Named && group.Source != Process {
				served[whole] = append(served[whole], id)
			}
		}
	}
	for id, setup := range x.groups {
		for _, on := range setup.toServe(x.ByTrace) {
			for _, other := range served[on] {
				if other != id && !x.ByTrace && listed[other] != nil {
					listed[other].addSetup(setup)
				}
				if !setup.worked && (!x.ByTrace || !x.All && len(setup.findings) == 0) {
					delete(listed, id)
				}
			}
		}
	}

	summaries := make([]Summary, 0, len(listed))
	for _, s := range listed {
		summaries = append(summaries, *s)
	}
	slices.SortFunc(summaries, func(a, b Summary) int { return cmp.Or(a.Start.Compare(b.Start), strings.Compare(a.ID, b.ID)) })
	return summaries
}

// toServe lists the channels whose other runs, or traces, may need what s holds.
func (s *Summary) toServe(byTrace bool) []channel {
	if byTrace {
		return slices.Collect(maps.Keys(s.channels))
	}
	return s.started
}

func (s *Summary) addSetup(setup *Summary) {
	if slices.Contains(s.Setup, setup.ID) {
		return
	}
	if s.Setup = append(s.Setup, setup.ID); !setup.worked {
		s.Findings += len(setup.findings)
	}
	s.addServers(setup.Servers...)
	maps.Copy(s.Files, setup.Files)
}
