package mock

import (
	"fmt"
	"strings"

	"github.com/mcpotel/mcpotel/internal/base/jsonvalue"
	"github.com/mcpotel/mcpotel/internal/base/text"
)

// maxShownParams bounds the params that the note of a miss quotes, in bytes.
const maxShownParams = 300

// miss deals with a request that was not recorded. It tells the user how the nearest one differs,
// and then answers with an error or, if that is asked for, as the nearest was answered.
func (r *replay) miss() {
	index := r.mock.index
	s := subjectOf(r.live)
	near := index.nearest(r.live)
	servesNearest := r.mock.opts.Nearest && near != nil && near.subject == s
	r.noteMiss(near, servesNearest)

	if servesNearest {
		r.run(r.session.next(index.withKey(near.call.key), r))
		return
	}

	r.mock.misses.Add(1)
	message := "mcpotel mock: the recording has no " + s.String()
	if index.hasMethod(s.method) {
		r.fail(codeInvalidParams, message+" with these params")
	} else {
		r.fail(codeMethodNotFound, message)
	}
}

func (r *replay) noteMiss(near *candidate, servesNearest bool) {
	s := subjectOf(r.live)
	params := r.mock.scrubParams(r.mock.index.normalize(r.live))
	lines := []string{fmt.Sprintf("miss: %s %s was not recorded", s, text.Clip(params, maxShownParams))}

	if near != nil {
		opening := "the nearest is"
		if servesNearest {
			opening = "answering as for the nearest,"
		}
		lines = append(lines, fmt.Sprintf("%s %s at %s", opening, near.subject, near.call.place()))

		if near.subject.method == s.method {
			lines = append(lines, r.describeDifferences(near)...)
		}
	}
	r.mock.opts.Note("%s", strings.Join(lines, "\n"))
}

// describeDifferences lists how the live params differ from a candidate's, without showing a secret.
func (r *replay) describeDifferences(near *candidate) []string {
	recorded := r.mock.scrubParams(near.params)
	live := r.mock.scrubParams(r.mock.index.normalize(r.live))
	scrubbed := jsonvalue.Comparison{Same: jsonvalue.Masked}
	scrubbed.Compare(jsonvalue.Decode(recorded), jsonvalue.Decode(live))

	var lines []string
	for _, d := range near.differences.Shown(&scrubbed) {
		if d.Before == d.After { // both are masked
			lines = append(lines, "- "+d.Path+" differs")
		} else {
			lines = append(lines, fmt.Sprintf("- %s was %s, and is now %s", d.Path, d.Before, d.After))
		}
	}
	if more := near.differences.Count - len(near.differences.First); more > 0 {
		lines = append(lines, fmt.Sprintf("- and %d more", more))
	}
	return lines
}
