package secret

import (
	"strings"
)

var answerStart = lazy(`(?s)((?:inputResponses|\bcontent\\?["']?\s*[:=]\s*\{)).*`)

// ScrubFragment is Scrub for text that may hold a broken or logged message. It also masks
// requestState, and everything from where a form's answer could begin.
func ScrubFragment(s string) string { return Scrub(HideAnswers(s)) }

// HideAnswers is that part of ScrubFragment alone.
func HideAnswers(s string) string {
	if strings.Contains(s, "content") || strings.Contains(s, "inputResponses") {
		s = answerStart().ReplaceAllString(s, "${1}"+Mask)
	}
	if strings.Contains(s, "requestState") {
		s = maskNamed(s, namedValue(), func(name string) bool { return strings.HasSuffix(name, "requestState") })
	}
	return s
}
