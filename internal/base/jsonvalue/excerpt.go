package jsonvalue

import (
	"slices"
	"strings"

	"github.com/mcpotel/mcpotel/internal/base/secret"
	"github.com/mcpotel/mcpotel/internal/base/text"
)

// The sizes of excerpts, in bytes.
const (
	maxExcerpt = 300
	// maxSharedStart is the longest start that two texts may share and still be shown from their beginning.
	maxSharedStart = 80
	// leadIn is how much is shown before the first difference. It grows by up to wordSearch to begin at a word.
	leadIn     = 40
	wordSearch = 30
)

// Excerpt is a [Difference] that is fit to show.
type Excerpt struct{ Path, Before, After string }

// Shown lists the first differences without secrets. scrubbed is the same comparison, made of scrubbed copies,
// and gives the values. A difference that it lacks is between two secrets, and shows as two masks.
func (c *Comparison) Shown(scrubbed *Comparison) []Excerpt {
	var shown []Excerpt
	for _, difference := range c.First {
		excerpt := Excerpt{Path: difference.Path, Before: secret.Mask, After: secret.Mask}
		atSamePath := func(d Difference) bool { return d.Path == difference.Path }
		if i := slices.IndexFunc(scrubbed.First, atSamePath); i >= 0 {
			safe := scrubbed.First[i]
			excerpt.Before, excerpt.After = Excerpts(Spell(safe.Before), Spell(safe.After))
		}
		shown = append(shown, excerpt)
	}
	return shown
}

// Excerpts shortens two texts so that both show their first difference, which is often near their end.
func Excerpts(before, after string) (string, string) {
	if shared := sharedStart(before, after); shared > maxSharedStart {
		from := backToSpace(before, shared-leadIn)
		before = "…" + strings.ToValidUTF8(before[from:], "")
		after = "…" + strings.ToValidUTF8(after[from:], "")
	}
	return text.Clip(before, maxExcerpt), text.Clip(after, maxExcerpt)
}

// sharedStart is the length of the longest prefix of both a and b.
func sharedStart(a, b string) int {
	n := 0
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}

// backToSpace moves i back to a space, if one is near.
func backToSpace(s string, i int) int {
	earliest := i - wordSearch
	if space := strings.LastIndexByte(s[earliest:i], ' '); space >= 0 {
		return earliest + space
	}
	return i
}
