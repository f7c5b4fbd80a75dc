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

// What a user can do with an elicitation.
const (
	actionAccept  = "accept"
	actionDecline = "decline"
	actionCancel  = "cancel"
)

// maxShownMessage bounds the server's message, in bytes.
const maxShownMessage = 2000

func actionResult(action string) string { return `{"action":"` + action + `"}` }

// User answers elicitations: with what was given beforehand, and else at the terminal.
type User struct {
	// ReadLine is nil without a terminal.
	ReadLine func() (string, error)
	// Out gets the questions.
	Out io.Writer

	// Action, if it was given, is the answer to every question.
	Action string
	// Values were given for the fields of forms.
	Values pairList
}

// Give takes a value of --answer: an action, or values for fields.
func (u *User) Give(word string) error {
	if word == actionAccept || word == actionDecline || word == actionCancel {
		u.Action = word
		return nil
	}
	return u.Values.add(word)
}

// say prints text that may be the server's, so that it cannot control the terminal.
func (u *User) say(format string, args ...any) {
	fmt.Fprint(u.Out, text.Inert(fmt.Sprintf(format, args...)))
}

func (u *User) sayLine(format string, args ...any) {
	u.say(format, args...)
	fmt.Fprintln(u.Out)
}

// Answer is an Options.Answer. It never opens a URL.
func (u *User) Answer(q Question) string {
	if q.Method != mcp.Elicit {
		return ""
	}

	u.sayLine("The server asks: %s", text.Clip(q.Params.Get("message").Str, maxShownMessage))
	isURL := q.Params.Get("mode").Str == "url"
	if isURL {
		u.sayLine("It wants you to open %s", q.Params.Get("url").Str)
	}

	action := u.Action
	if action == "" && len(u.Values) > 0 && !isURL {
		action = actionAccept
	}
	if action == "" {
		action = u.askAction()
	}
	if action == "" {
		return ""
	}
	if action != actionAccept || isURL {
		return actionResult(action)
	}

	content, filled := u.fill(q.Params.Get("requestedSchema"))
	if !filled {
		return ""
	}
	return `{"action":"accept","content":` + content + "}"
}

// askAction returns "" if there is no one to ask.
func (u *User) askAction() string {
	if u.ReadLine == nil {
		u.sayLine("There is no terminal to ask on; give --answer NAME=VALUE, or --answer accept, decline or cancel.")
		return ""
	}

	u.say("Go on? [Y]es, [n]o: ")
	line, err := u.ReadLine()
	switch {
	case err != nil:
		return actionCancel
	case strings.HasPrefix(strings.ToLower(line), "n"):
		return actionDecline
	default:
		return actionAccept
	}
}

// fill returns a form's content as JSON. It asks for every field or, if anything was given
// beforehand, only for those that still need a value.
func (u *User) fill(form gjson.Result) (content string, filled bool) {
	asksAll := u.Action == "" && len(u.Values) == 0

	var values pairList
	for _, f := range fieldsOf(form) {
		value, hasValue := u.Values.last(f.name)
		if !hasValue && (asksAll || f.needsValue) {
			line, answered := u.askField(f)
			if !answered {
				return "", false
			}
			value = f.parse(line)
			hasValue = line != ""
		}

		if hasValue {
			values = append(values, value)
		} else if fallback := f.schema.Get("default"); fallback.Exists() {
			values = append(values, jsonPair(f.name, fallback.Raw))
		}
	}
	return values.object(form.Get("properties")), true
}

// askField asks until it gets a line that fits the field. The line is empty if the field is left out.
func (u *User) askField(f field) (line string, answered bool) {
	if u.ReadLine == nil {
		u.sayLine("The form needs %s; add --answer %[1]s=VALUE.", f.name)
		return "", false
	}
	if description := f.schema.Get("description").Str; description != "" {
		u.sayLine("  %s", description)
	}

	validator := schema.Compile(jsonvalue.Decode(f.schema.Raw))
	for {
		u.say("  %s (%s): ", cmp.Or(f.schema.Get("title").Str, f.name), f.hint())
		line, err := u.ReadLine()
		if err != nil {
			return "", false
		}
		if line == "" && !f.needsValue {
			return "", true
		}

		fault := validator.Fault(f.parse(line).json(f.schema))
		if line != "" && fault == "" {
			return line, true
		}
		u.sayLine("  That will not do: %s.", cmp.Or(fault, "it is required"))
	}
}

// field is one property of a form's schema.
type field struct {
	name   string
	schema gjson.Result
	// needsValue says that it is required, and has no default.
	needsValue bool
}

func fieldsOf(form gjson.Result) []field {
	required := form.Get("required").Array()

	var fields []field
	for name, property := range form.Get("properties").All() {
		isRequired := slices.ContainsFunc(required, func(r gjson.Result) bool { return r.Str == name.Str })
		needsValue := isRequired && !property.Get("default").Exists()
		fields = append(fields, field{name: name.Str, schema: property, needsValue: needsValue})
	}
	return fields
}

// hint says what may be typed, as in "noon, evening; default noon".
func (f field) hint() string {
	var choices []string
	for choice := range f.schema.Get("[enum,oneOf.#.const,items.enum,items.anyOf.#.const]|@flatten").Values() {
		choices = append(choices, choice.String())
	}
	hint := cmp.Or(strings.Join(choices, ", "), f.schema.Get("type").Str)

	if fallback := f.schema.Get("default"); fallback.Exists() {
		return hint + "; default " + fallback.String()
	}
	if !f.needsValue {
		return hint + "; optional"
	}
	return hint
}

// parse reads a typed line. A boolean may be yes or no, and an array a list with commas.
func (f field) parse(line string) pair {
	kind := f.schema.Get("type").Str
	word := strings.ToLower(line)

	value := line
	switch {
	case kind == "boolean" && (word == "y" || word == "yes"):
		value = "true"
	case kind == "boolean" && (word == "n" || word == "no"):
		value = "false"
	case kind == "array" && !gjson.Valid(line):
		value = jsonvalue.Spell(strings.Split(strings.ReplaceAll(line, ", ", ","), ","))
	}
	return pair{name: f.name, value: value}
}
