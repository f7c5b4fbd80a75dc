package transcript

import (
	"strings"
)

// opening is how a kind of failure starts.
type opening struct{ words, errorType string }

func errorTypeOf(text string, openings []opening) string {
	for _, o := range openings {
		if strings.HasPrefix(text, o.words) {
			return o.errorType
		}
	}
	return ""
}
