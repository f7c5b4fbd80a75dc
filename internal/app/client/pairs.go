package client

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/mcpotel/mcpotel/internal/base/jsonvalue"
	"github.com/mcpotel/mcpotel/internal/base/text"
)

// pair is a named value as it was typed.
type pair struct {
	name, value string
	// isJSON says that the value is JSON for certain. Otherwise its type is still to be found.
	isJSON bool
}

func jsonPair(name, value string) pair { return pair{name: name, value: value, isJSON: true} }

// isAmbiguous reports whether the value could be text or something else, as 42 could.
func (p pair) isAmbiguous() bool { return !p.isJSON && gjson.Valid(p.value) }

// json is the value as JSON. An ambiguous one is text only if its schema takes text.
func (p pair) json(schema gjson.Result) string {
	trimmed := strings.TrimSpace(p.value)
	if p.isJSON || gjson.Valid(trimmed) && !takesText(schema) {
		return trimmed
	}
	return jsonvalue.Spell(p.value)
}

func takesText(schema gjson.Result) bool {
	types := schema.Get("[type,anyOf.#.type,oneOf.#.type]").Raw
	return strings.Contains(types, `"string"`) || schema.Get("enum.0").Type == gjson.String
}

// pairList is the values of some words, in the order that they were typed.
type pairList []pair

// add reads one word: NAME=TEXT, NAME:=JSON, or a JSON object with several values.
func (l *pairList) add(word string) error {
	if strings.HasPrefix(strings.TrimSpace(word), "{") {
		return l.addObject(word)
	}

	name, value, found := strings.Cut(word, "=")
	name, isJSON := strings.CutSuffix(name, ":")
	if !found || name == "" {
		return fmt.Errorf("%q is not NAME=VALUE, NAME:=JSON or a JSON object", text.Excerpt(word))
	}
	if isJSON && !gjson.Valid(value) {
		return fmt.Errorf("the value of %s is not valid JSON; for text, write %[1]s=…", text.Excerpt(name))
	}
	*l = append(*l, pair{name: name, value: value, isJSON: isJSON})
	return nil
}

func (l *pairList) addObject(word string) error {
	if !gjson.Valid(word) {
		return fmt.Errorf("%s is not valid JSON; does the shell need quotes around it?", text.Excerpt(word))
	}
	for name, value := range gjson.Parse(word).All() {
		*l = append(*l, jsonPair(name.Str, value.Raw))
	}
	return nil
}

// last returns the last pair with a name, which is the one that counts.
func (l pairList) last(name string) (pair, bool) {
	for _, p := range slices.Backward(l) {
		if p.name == name {
			return p, true
		}
	}
	return pair{}, false
}

func (l pairList) has(name string) bool {
	_, found := l.last(name)
	return found
}

// object is the pairs as a JSON object. properties has the schemas of their values, by name.
func (l pairList) object(properties gjson.Result) string {
	var members []string
	for i, p := range l {
		isOverridden := l[i+1:].has(p.name)
		if !isOverridden {
			members = append(members, jsonvalue.Spell(p.name)+":"+p.json(properties.Get(gjson.Escape(p.name))))
		}
	}
	return "{" + strings.Join(members, ",") + "}"
}
