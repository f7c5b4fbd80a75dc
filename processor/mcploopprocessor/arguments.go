package mcploopprocessor

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"github.com/mcpotel/mcpotel/internal/base/jsonvalue"
	"github.com/mcpotel/mcpotel/internal/model/call"
)

const (
	// Longer texts are compared whole.
	maxWords, maxText = 64, 2048
	maxDepth          = 16
)

// arguments are a call's arguments, taken apart into what it works on and how it is worded.
type arguments struct {
	// exact is equal for the same arguments, as call.ArgumentsKey has it, once the asides are left out.
	exact digest
	// target is all that is no free text.
	target digest
	// place is only the arguments that name a file or an address.
	place digest
	// Free text is split into paths, operands (numbers and identifiers) and other words, sorted.
	paths, words []uint32
	operands     digest
	command      bool
}

// asides say why a call is made or how long it may take, not what it does.
var asides = setOf("description justification explanation reason reasoning rationale thought intent purpose note nonce attempt retry " +
	"timeout timeoutms yieldtimems")

var placeKeys = setOf("path filepath file filename notebookpath url uri")

func setOf(list string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(list) {
		set[word] = true
	}
	return set
}

// plainKey spells request_id, requestId and Request-ID alike.
func plainKey(key string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' {
			return -1
		}
		return unicode.ToLower(r)
	}, key)
}

func readArguments(given string, r role) arguments {
	root := gjson.Result{Type: gjson.String, Str: given}
	if gjson.Valid(given) {
		root = gjson.Parse(given)
	}
	a := arguments{exact: 1} // no arguments are known arguments
	var members, kept int
	for key, value := range root.All() {
		if !root.IsObject() {
			break
		}
		name := plainKey(key.Str)
		if members++; (asides[name] || name == "requestid" && isNonce(value.Str)) && !r.writes() { // what is written may well be a description
			continue
		}
		if kept++; placeKeys[name] {
			a.place += digestOf(value.String())
		}
		if isCommandKey(key.Str) && value.IsArray() {
			value = gjson.Result{Type: gjson.String, Str: commandText(value)}
		}
		a.command = a.command || isCommandKey(key.Str)
		a.exact += digestOf(key.Str).then(digest(jsonvalue.Hash(value)))
		a.add(digestOf(key.Str), value, !placeKeys[name], 1)
	}
	if !root.IsObject() || members > 0 && kept == 0 {
		a.exact += digest(call.ArgumentsKey(given))
		a.add(0, root, true, 0)
	}
	a.paths, a.words = asSet(a.paths), asSet(a.words)
	return a
}

func asSet(words []uint32) []uint32 {
	slices.Sort(words)
	return slices.Clip(slices.Compact(words))
}

// add sums the digests of the leaves, so that the order of keys does not matter.
func (a *arguments) add(at digest, value gjson.Result, mayBeText bool, depth int) {
	leaf := value.Raw
	switch {
	case value.Type == gjson.JSON && depth < maxDepth:
		n := digest(0)
		for key, member := range value.All() {
			if n++; value.IsObject() {
				a.add(at.then(digestOf(key.Str)), member, mayBeText, depth+1)
			} else {
				a.add(at.then(n), member, mayBeText, depth+1)
			}
		}
		if n > 0 {
			return
		}
	case value.Type == gjson.String:
		leaf = value.Str
	case value.Type == gjson.Number && strings.Contains(leaf, "."):
		leaf = strconv.FormatFloat(value.Num, 'f', -1, 64)
	}
	sum := at.then(digestOf(leaf) + digest(value.Type))
	if !mayBeText || value.Type != gjson.String || !a.addText(leaf) {
		a.target += sum
	}
}

// addText reports whether s is free text: several words, but not so many that they are content.
func (a *arguments) addText(s string) bool {
	if len(s) > maxText || !strings.Contains(s, " ") {
		return false
	}
	words := strings.FieldsFunc(s, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`"'()[]{},;?!|&`, r) })
	if len(a.paths)+len(a.words)+len(words) > maxWords {
		return false
	}
	for i, word := range words {
		word = strings.TrimRight(word, ".:")
		switch counted := i > 0 && slices.Contains([]string{"attempt", "try", "retry"}, strings.ToLower(words[i-1])); {
		case strings.ContainsAny(word, "/.") && strings.ContainsFunc(word, unicode.IsLetter):
			a.paths = append(a.paths, uint32(digestOf(strings.TrimSuffix(word, "/"))))
		case isOperand(word) && !counted:
			a.operands += digestOf(word)
		default:
			a.words = append(a.words, uint32(digestOf(strings.ToLower(word))))
		}
	}
	return true
}

// isOperand reports whether a word is a number or an identifier rather than prose or an option.
func isOperand(word string) bool {
	if strings.HasPrefix(word, "-") {
		return false
	}
	previous := ' '
	for _, r := range word {
		if r == '_' || unicode.IsDigit(r) || unicode.IsUpper(r) && unicode.IsLower(previous) {
			return true
		}
		previous = r
	}
	return false
}

func shared(a, b []uint32) (n int) {
	for _, word := range a {
		if _, found := slices.BinarySearch(b, word); found {
			n++
		}
	}
	return n
}

// nearly reports whether b has the same paths, and mostly the same words.
func (a *arguments) nearly(b *arguments) bool {
	n := shared(a.words, b.words)
	return slices.Equal(a.paths, b.paths) && n >= 2 && 2*n > max(len(a.words), len(b.words))
}

// rephrases reports whether b puts it another way, but has a path or a few words in common.
func (a *arguments) rephrases(b *arguments) bool {
	return !slices.Equal(a.words, b.words) && (shared(a.paths, b.paths) > 0 || shared(a.words, b.words) >= 2)
}
