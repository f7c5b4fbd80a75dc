package client

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/mcpotel/mcpotel/internal/base/jsonvalue"
	"github.com/mcpotel/mcpotel/internal/base/text"
	"github.com/mcpotel/mcpotel/internal/wire/mcp"
	"github.com/mcpotel/mcpotel/internal/wire/schema"
)

// User answers elicitations: with what was given beforehand, and else at the terminal.
type User struct {
	// Action, if set, is the answer to every question, and Values fill forms.
	Action string
	Values Pairs
	// ReadLine is nil without a terminal.
	ReadLine func() (string, error)
	Out      io.Writer
}

// Give takes a value of --answer.
func (u *User) Give(word string) error {
	if word == "accept" || word == "decline" || word == "cancel" {
		u.Action = word
		return nil
	}
	return u.Values.Add(word)
}

func (u *User) say(format string, args ...any) {
	fmt.Fprint(u.Out, text.Inert(fmt.Sprintf(format, args...)))
}

func (u *User) sayLine(format string, args ...any) {
	u.say(format, args...)
	fmt.Fprintln(u.Out)
}

func action(name string) string { return `{"action":"` + name + `"}` }

// Answer is an Options.Answer. It never opens a URL.
func (u *User) Answer(q Question) string {
	if q.Method != mcp.Elicit {
		return ""
	}
	u.sayLine("The server asks: %s", text.Clip(q.Params.Get("message").Str, 2000))
	form, isLink := q.Params.Get("requestedSchema"), q.Params.Get("mode").Str == "url"
	if isLink {
		u.sayLine("It wants you to open %s", q.Params.Get("url").Str)
	}
	decided := u.Action
	switch {
	case decided != "":
	case len(u.Values) > 0 && !isLink:
		decided = "accept"
	case u.ReadLine == nil:
		u.sayLine("There is no terminal to ask on; give --answer NAME=VALUE, or --answer accept, decline or cancel.")
		return ""
	default:
		u.say("Go on? [Y]es, [n]o: ")
		line, err := u.ReadLine()
		if decided = "accept"; err != nil {
			decided = "cancel"
		} else if strings.HasPrefix(strings.ToLower(line), "n") {
			decided = "decline"
		}
	}
	if decided != "accept" || isLink {
		return action(decided)
	}
	content, ok := u.fill(form, u.Action == "" && len(u.Values) == 0)
	if !ok {
		return ""
	}
	return `{"action":"accept","content":` + content + "}"
}

// fill asks for every field or, where some were given beforehand, for the required ones that are left.
func (u *User) fill(form gjson.Result, all bool) (string, bool) {
	var values Pairs
	properties := form.Get("properties")
	for name, field := range properties.All() {
		required := slices.ContainsFunc(form.Get("required").Array(), func(r gjson.Result) bool { return r.Str == name.Str })
		given := slices.DeleteFunc(slices.Clone(u.Values), func(p pair) bool { return p.name != name.Str })
		usual := field.Get("default")
		if len(given) == 0 && (all || required && !usual.Exists()) {
			var ok bool
			if given, ok = u.askField(name.Str, field, properties, required && !usual.Exists()); !ok {
				return "", false
			}
		}
		if len(given) == 0 && usual.Exists() {
			given = Pairs{{name.Str, usual.Raw, true}}
		}
		values = append(values, given...)
	}
	return values.Object(properties), true
}

func (u *User) askField(name string, field, properties gjson.Result, required bool) (Pairs, bool) {
	if u.ReadLine == nil {
		u.sayLine("The form needs %s; add --answer %[1]s=VALUE.", name)
		return nil, false
	}
	var choices []string
	for choice := range field.Get("[enum,oneOf.#.const,items.enum,items.anyOf.#.const]|@flatten").Values() {
		choices = append(choices, choice.String())
	}
	kind := field.Get("type").Str
	hint := cmp.Or(strings.Join(choices, ", "), kind)
	if usual := field.Get("default"); usual.Exists() {
		hint += "; default " + usual.String()
	} else if !required {
		hint += "; optional"
	}
	if about := field.Get("description").Str; about != "" {
		u.sayLine("  %s", about)
	}
	for validator := schema.Compile(jsonvalue.Decode(field.Raw)); ; {
		u.say("  %s (%s): ", cmp.Or(field.Get("title").Str, name), hint)
		line, err := u.ReadLine()
		if err != nil || line == "" && !required {
			return nil, err == nil
		}
		typed := Pairs{{name: name, value: line}}
		switch word := strings.ToLower(line); {
		case kind == "boolean" && (word == "y" || word == "yes"):
			typed[0].value = "true"
		case kind == "boolean" && (word == "n" || word == "no"):
			typed[0].value = "false"
		case kind == "array" && !gjson.Valid(line):
			typed[0].value = jsonvalue.Spell(strings.Split(strings.ReplaceAll(line, ", ", ","), ","))
		}
		fault := validator.Fault(gjson.Get(typed.Object(properties), gjson.Escape(name)).Raw)
		if line != "" && fault == "" {
			return typed, true
		}
		u.sayLine("  That will not do: %s.", cmp.Or(fault, "it is required"))
	}
}
