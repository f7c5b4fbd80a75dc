package jsonvalue

import (
	"slices"
	"strings"

	"github.com/mcpotel/mcpotel/internal/base/secret"
	"github.com/mcpotel/mcpotel/internal/base/text"
)

// Excerpt is a Difference that is fit to show.
type Excerpt struct{ Path, Before, After string }

// Shown takes its values from the same comparison of scrubbed copies, in which two secrets look alike.
func (c *Comparison) Shown(scrubbed *Comparison) (shown []Excerpt) {
	for _, d := range c.First {
		e := Excerpt{d.Path, secret.Mask, secret.Mask}
		if i := slices.IndexFunc(scrubbed.First, func(s Difference) bool { return s.Path == d.Path }); i >= 0 {
			e.Before, e.After = Excerpts(Spell(scrubbed.First[i].Before), Spell(scrubbed.First[i].After))
		}
		shown = append(shown, e)
	}
	return shown
}

// Excerpts start shortly before the first difference of two texts, which is often near their end.
func Excerpts(before, after string) (string, string) {
	same := 0
	for same < min(len(before), len(after)) && before[same] == after[same] {
		same++
	}
	if same > 80 {
		from := same - 40
		if space := strings.LastIndexByte(before[from-30:from], ' '); space >= 0 {
			from += space - 30
		}
		before, after = "…"+strings.ToValidUTF8(before[from:], ""), "…"+strings.ToValidUTF8(after[from:], "")
	}
	return text.Clip(before, 300), text.Clip(after, 300)
}
