package client

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/mcpotel/mcpotel/internal/base/jsonvalue"
	"github.com/mcpotel/mcpotel/internal/base/text"
	"github.com/mcpotel/mcpotel/internal/wire/jsonrpc"
	"github.com/mcpotel/mcpotel/internal/wire/mcp"
)

// Pairs are values as they are typed: NAME=TEXT, NAME:=JSON, or a JSON object with several.
type Pairs []pair

type pair struct {
	name, value string
	isJSON      bool
}

// Add reads one word.
func (p *Pairs) Add(word string) error {
	if strings.HasPrefix(strings.TrimSpace(word), "{") {
		if !gjson.Valid(word) {
			return fmt.Errorf("%s is not valid JSON; does the shell need quotes around it?", text.Excerpt(word))
		}
		for name, value := range gjson.Parse(word).All() {
			*p = append(*p, pair{name.Str, value.Raw, true})
		}
		return nil
	}
	name, value, found := strings.Cut(word, "=")
	name, isJSON := strings.CutSuffix(name, ":")
	switch {
	case !found || name == "":
		return fmt.Errorf("%q is not NAME=VALUE, NAME:=JSON or a JSON object", text.Excerpt(word))
	case isJSON && !gjson.Valid(value):
		return fmt.Errorf("the value of %s is not valid JSON; for text, write %[1]s=…", text.Excerpt(name))
	}
	*p = append(*p, pair{name, value, isJSON})
	return nil
}

// inDoubt reports whether a value could be text or something else.
func (p Pairs) inDoubt() bool {
	return slices.ContainsFunc(p, func(p pair) bool { return !p.isJSON && gjson.Valid(p.value) })
}

// Object is the pairs as JSON. A value that reads as JSON is that, unless its schema among the properties takes text.
func (p Pairs) Object(properties gjson.Result) string {
	var members []string
	for i, pair := range p {
		if slices.ContainsFunc(p[i+1:], pair.sameName) {
			continue
		}
		value := strings.TrimSpace(pair.value)
		if !pair.isJSON && (!gjson.Valid(value) || takesText(properties.Get(gjson.Escape(pair.name)))) {
			value = jsonvalue.Spell(pair.value)
		}
		members = append(members, jsonvalue.Spell(pair.name)+":"+value)
	}
	return "{" + strings.Join(members, ",") + "}"
}

func (p pair) sameName(other pair) bool { return p.name == other.name }

func takesText(schema gjson.Result) bool {
	return strings.Contains(schema.Get("[type,anyOf.#.type,oneOf.#.type]").Raw, `"string"`) || schema.Get("enum.0").Type == gjson.String
}

// Words are a request as it is typed: raw JSON-RPC, or a method with what it names and its values.
type Words struct {
	// Raw is the whole message, if that was given.
	Raw, Method string
	name        string
	pairs       Pairs
}

// nameMembers are the params that a first word without a name stands for.
var nameMembers = map[string]string{
	mcp.CallTool: "name", mcp.GetPrompt: "name", mcp.ReadResource: "uri", "resources/subscribe": "uri", "resources/unsubscribe": "uri",
	mcp.TaskGet: "taskId", mcp.TaskResult: "taskId", mcp.TaskCancel: "taskId", "logging/setLevel": "level",
}

// CheckRaw refuses what no server could take for a message.
func CheckRaw(raw string) error {
	switch {
	case !gjson.Valid(raw):
		return errors.New("this is not valid JSON")
	case len(jsonrpc.ReadJSON(raw).Messages) == 0:
		return errors.New(`this is no JSON-RPC message, such as {"jsonrpc":"2.0","id":1,"method":"tools/list"}`)
	}
	return nil
}

// ReadWords takes at least one.
func ReadWords(words []string) (*Words, error) {
	if first := strings.TrimSpace(words[0]); strings.HasPrefix(first, "{") || strings.HasPrefix(first, "[") {
		if len(words) > 1 {
			return nil, errors.New("raw JSON-RPC is one argument, in quotes; give several messages on standard input")
		}
		return &Words{Raw: first}, CheckRaw(first)
	}
	w, rest := &Words{Method: words[0]}, words[1:]
	// A URI may have an equals sign, but only after its scheme.
	if nameMembers[w.Method] != "" && len(rest) > 0 && !regexp.MustCompile(`^(\s*\{|[\w.-]+:?=)`).MatchString(rest[0]) {
		w.name, rest = rest[0], rest[1:]
	}
	for _, word := range rest {
		if err := w.pairs.Add(word); err != nil {
			return nil, err
		}
	}
	if member := nameMembers[w.Method]; member != "" && w.name == "" && !slices.ContainsFunc(w.pairs, pair{name: member}.sameName) {
		return nil, fmt.Errorf("%s needs its %s: mcpotel call %[1]s %[3]s …", w.Method, member, strings.ToUpper(member))
	}
	return w, nil
}

// Params writes them. tools is asked only where a value's type is in doubt.
func (w *Words) Params(tools func() map[string]gjson.Result) string {
	// The protocol's own params, and the arguments of prompts, are text.
	properties := gjson.Parse(`{"cursor":{"type":"string"},"name":{"type":"string"},"taskId":{"type":"string"},"uri":{"type":"string"}}`)
	switch named := (Pairs{{name: nameMembers[w.Method], value: w.name}}); {
	case w.name == "" && len(w.pairs) == 0:
		return ""
	case w.name == "":
		return w.pairs.Object(properties)
	case w.Method == mcp.GetPrompt:
		var arguments Pairs
		for _, p := range w.pairs {
			if !p.isJSON {
				p = pair{p.name, jsonvalue.Spell(p.value), true}
			}
			arguments = append(arguments, p)
		}
		return append(named, pair{"arguments", arguments.Object(gjson.Result{}), true}).Object(properties)
	case w.Method == mcp.CallTool:
		var tool gjson.Result
		if w.pairs.inDoubt() {
			tool = tools()[w.name]
		}
		return append(named, pair{"arguments", w.pairs.Object(tool.Get("inputSchema.properties")), true}).Object(properties)
	default:
		return append(named, w.pairs...).Object(properties)
	}
}
