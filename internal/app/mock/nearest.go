package mock

// The recorded request nearest to a live one is that with the fewest values that differ. Among equals
// it is the one whose first such value is the fewest edits away: for {"item":"teas"}, {"item":"tea"} is
// nearer than {"item":"rice"}. The search is among the requests for the same method and tool. If there
// are none, it is among those of the tool, or else the method, whose name is spelled most like it.

import (
	"maps"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/mcpotel/mcpotel/internal/base/glob"
	"github.com/mcpotel/mcpotel/internal/base/jsonvalue"
	"github.com/mcpotel/mcpotel/internal/base/text"
	"github.com/mcpotel/mcpotel/internal/wire/jsonrpc"
)

// maxEditedBytes bounds the part of a value whose edit distance is computed.
const maxEditedBytes = 200

// candidate is a recorded call, compared with a live request.
type candidate struct {
	call    *recordedCall
	subject subject
	// params are the recorded ones, normalized.
	params      string
	differences jsonvalue.Comparison
	// editDistance is that of the first difference.
	editDistance int
}

func (c *candidate) matches() bool { return c.differences.Count == 0 }

// nearest returns the recorded call that is most like a live request, or nil.
func (x *index) nearest(live *jsonrpc.Message) *candidate {
	s := x.nearestSubject(subjectOf(live))
	return x.closest(x.samples[s], x.normalize(live))
}

// nearestSubject is s itself if that was recorded, or if nothing like it was.
func (x *index) nearestSubject(s subject) subject {
	if x.samples[s] != nil {
		return s
	}

	methodIsKnown := x.hasMethod(s.method)
	byName := map[string]subject{}
	for other := range x.samples {
		isOtherMethod := methodIsKnown && other.method != s.method
		if !isOtherMethod && !strings.HasPrefix(other.method, "notifications/") {
			byName[other.String()] = other
		}
	}
	if len(byName) == 0 {
		return s
	}
	return byName[glob.Nearest(s.String(), slices.Sorted(maps.Keys(byName)))]
}

// closest returns the one of some calls that differs least from normalized params, or nil if none can be read.
func (x *index) closest(calls []*recordedCall, params string) *candidate {
	live := jsonvalue.Decode(params)

	var best *candidate
	for _, recorded := range calls {
		c, err := x.compare(recorded, live)
		if err != nil {
			continue
		}
		if c.matches() {
			return c
		}
		if best != nil && c.differences.Count > best.differences.Count {
			continue
		}

		c.editDistance = editDistance(c.differences.First[0])
		if best == nil || c.differences.Count < best.differences.Count || c.editDistance < best.editDistance {
			best = c
		}
	}
	return best
}

func (x *index) compare(recorded *recordedCall, liveParams any) (*candidate, error) {
	request, err := x.store.read(recorded.request)
	if err != nil {
		return nil, err
	}

	c := &candidate{
		call:        recorded,
		subject:     subjectOf(&request.Message),
		params:      x.normalize(&request.Message),
		differences: jsonvalue.Comparison{Same: jsonvalue.Masked},
	}
	c.differences.Compare(jsonvalue.Decode(c.params), liveParams)
	return c, nil
}

func editDistance(d jsonvalue.Difference) int {
	before := text.Clip(jsonvalue.Spell(d.Before), maxEditedBytes)
	after := text.Clip(jsonvalue.Spell(d.After), maxEditedBytes)
	return levenshtein.ComputeDistance(before, after)
}
