package mcploopprocessor

// A call's terms are the words in its arguments, or in a command's operands. They tell a call that is put another way
// from one about something else:
//
//	weather in Paris        weather in Paris now       reworded: words were only added
//	weather in Paris now    weather in Paris please    reworded: one word of prose took the place of another
//	weather in Paris        weather in Rome            related, but a name differs

import (
	"strings"
	"unicode"

	"github.com/tidwall/gjson"
)

// A call with more is about its content, and has no terms.
const (
	maxTerms      = 64
	maxTermsText  = 2048
	maxTermsDepth = 16
)

// minContext is how many terms must stay the same for the change of one word to be a rewording.
const minContext = 3

type terms struct {
	all digestSet
	// names are those of them that pick something out: numbers, identifiers, and whatever is not in a sentence.
	names digestSet
}

// rewords reports whether two calls are the same question.
func (t terms) rewords(other terms) bool {
	shared := t.all.shared(other.all)
	if shared > 0 && shared == min(len(t.all), len(other.all)) {
		return true
	}
	oneWordDiffers := shared >= minContext && shared == len(t.all)-1 && shared == len(other.all)-1
	return oneWordDiffers && t.names.within(other.names) && other.names.within(t.names)
}

// relates reports whether most of their terms are the same.
func (t terms) relates(other terms) bool {
	return 2*t.all.shared(other.all) > max(len(t.all), len(other.all))
}

// touches reports whether they have any term in common.
func (t terms) touches(other terms) bool { return t.all.shared(other.all) > 0 }

// termReader collects terms. The zero value is ready for use.
type termReader struct {
	all, names []uint32
	overflowed bool
	depth      int
}

func (r *termReader) terms() terms {
	if r.overflowed {
		return terms{}
	}
	return terms{all: newDigestSet(r.all), names: newDigestSet(r.names)}
}

// addValue adds the words of an argument. The same word under another key is another term.
func (r *termReader) addValue(key digest, value gjson.Result) {
	if value.Type != gjson.JSON {
		text := value.String()
		r.addText(key, text, strings.Contains(text, " "))
		return
	}
	if r.depth == maxTermsDepth || len(value.Raw) > maxTermsText {
		r.overflowed = true
		return
	}

	r.depth++
	for name, member := range value.All() {
		r.addValue(key.then(digestOf(name.Str)), member)
	}
	r.depth--
}

func (r *termReader) addOperands(p program) {
	for _, operand := range p.operands() {
		if isPath := strings.Contains(operand, "/") && !strings.Contains(operand, " "); isPath {
			r.addName(digestOf(strings.TrimSuffix(operand, "/")))
		} else {
			r.addText(0, operand, false)
		}
	}
}

func (r *termReader) addText(key digest, text string, isProse bool) {
	if len(text) > maxTermsText {
		r.overflowed = true
		return
	}
	for word := range strings.FieldsFuncSeq(text, isBreak) {
		term := key.then(digestOf(word))
		if isProse && !strings.ContainsFunc(word, isNotLower) {
			r.add(term)
		} else {
			r.addName(term)
		}
	}
}

func isBreak(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsDigit(c) && c != '_' }

func longestWord(text string) string {
	var longest string
	for word := range strings.FieldsFuncSeq(text, isBreak) {
		if len(word) > len(longest) {
			longest = word
		}
	}
	return longest
}

func isNotLower(c rune) bool { return !unicode.IsLower(c) }

func (r *termReader) add(term digest) {
	if len(r.all) == maxTerms {
		r.overflowed = true
		return
	}
	r.all = append(r.all, uint32(term))
}

func (r *termReader) addName(term digest) {
	r.add(term)
	if !r.overflowed {
		r.names = append(r.names, uint32(term))
	}
}
