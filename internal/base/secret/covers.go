package secret

import "strings"

// Covers reports whether masked is text with some parts masked.
func Covers(masked, text string) bool {
	pieces := strings.Split(masked, Mask)
	last := len(pieces) - 1
	rest, ok := strings.CutPrefix(text, pieces[0])
	if last == 0 {
		return ok && rest == ""
	}
	for _, piece := range pieces[1:last] {
		if ok {
			_, rest, ok = strings.Cut(rest, piece)
		}
	}
	return ok && strings.HasSuffix(rest, pieces[last])
}
