package redact

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/mcpotel/mcpotel/internal/base/ids"
	"github.com/mcpotel/mcpotel/internal/base/jsonscan"
	"github.com/mcpotel/mcpotel/internal/base/secret"
)

// maxDepth bounds the recursion. Anything deeper is masked unread.
const maxDepth = 200

// Message scrubs a message, a batch, or any other text. In JSON, every byte that is no secret stays.
func (s *Scrubber) Message(raw string) string { return s.Within(nil, raw) }

// Within scrubs a value that is at path in its message, such as params and arguments.
func (s *Scrubber) Within(path []string, raw string) string {
	if s == nil {
		return raw
	}
	if !isJSON(raw) {
		if !s.rules.KeepAnswers && strings.Contains(raw, `"jsonrpc"`) {
			raw = secret.HideAnswers(raw)
		}
		return s.Text(raw)
	}
	before, after := "", ""
	for _, key := range path {
		before, after = before+`{"`+key+`":`, after+"}"
	}
	scrubbed := s.document(before+raw+after, 0)
	if inner, ok := strings.CutPrefix(scrubbed, before); ok {
		return strings.TrimSuffix(inner, after)
	}
	return quotedMask // a rule took what is around it
}

const quotedMask = `"` + secret.Mask + `"`

func isJSON(raw string) bool {
	trimmed := strings.TrimSpace(raw)
	if trimmed == "" || trimmed[0] != '{' && trimmed[0] != '[' {
		return false
	}
	check := jsonscan.Check(raw)
	return check.Complete()
}

// walker rewrites one document.
type walker struct {
	*Scrubber
	raw    string
	out    strings.Builder
	done   int
	nested int

	message gjson.Result
	picked  map[string]bool
	// learning is the first pass, which finds the secrets that the second may meet earlier in other places.
	learning bool
}

func (s *Scrubber) document(raw string, nested int) string {
	body := strings.TrimLeft(raw, " \t\r\n")
	w := &walker{Scrubber: s, raw: body, nested: nested}
	root := gjson.Parse(body)
	messages := []gjson.Result{root}
	if root.IsArray() && root.Get("0.jsonrpc").Exists() {
		messages = slices.Collect(root.Values())
	}
	for _, message := range messages {
		if w.message = message; nested == 0 {
			w.picked = s.located(message.Raw)
		}
		for _, w.learning = range []bool{true, false} {
			w.walk(message, nil, false)
		}
	}
	if w.done == 0 {
		return raw
	}
	return raw[:len(raw)-len(body)] + w.out.String() + body[w.done:]
}

func (w *walker) replace(v gjson.Result, with string) {
	if !w.learning && with != v.Raw {
		w.out.WriteString(w.raw[w.done:v.Index])
		w.out.WriteString(with)
		w.done = v.Index + len(v.Raw)
	}
}

func (w *walker) hide(v gjson.Result) {
	w.learn(v)
	w.replace(v, quotedMask)
}

// step is a member's key, or an element's index.
type step struct {
	name    string
	element bool
}

func pointer(path []step) string {
	var b strings.Builder
	for _, s := range path {
		b.WriteString("/" + strings.NewReplacer("~", "~0", "/", "~1").Replace(s.name))
	}
	return b.String()
}

// walk visits v. secretName says that the key of v, or of the list that it is in, names a credential.
func (w *walker) walk(v gjson.Result, path []step, secretName bool) {
	name := ""
	if len(path) > 0 && !path[len(path)-1].element {
		name = path[len(path)-1].name
	}
	switch field, isAnswer := w.answerField(path); {
	case len(path) > maxDepth:
		w.replace(v, quotedMask)
	case len(path) > 0 && w.picked != nil && w.picked[pointer(path)]:
		w.hide(v)
	case strings.HasSuffix(name, "Schema") && isSchema(path):
		w.walkSchema(v, path)
	case len(path) > 1 && w.isUserKey(name), len(path) == 1 && w.isUserKey(name) && !w.message.Get("jsonrpc").Exists(),
		isAnswer && (w.secretFields[field] || secret.IsField(field)):
		w.hide(v)
	case isAnswer && !w.rules.KeepAnswers:
		w.replace(v, quotedMask)
	case name == "requestState" && len(path) == 2 && v.Type == gjson.String:
		if !w.rules.KeepAnswers && !strings.HasPrefix(v.Str, secret.MaskStart) {
			w.replace(v, `"`+secret.MaskStart+" "+ids.Short(v.Str)+`]"`) // a round and its retry must still match
		}
	case v.Type == gjson.JSON:
		w.walkChildren(v, path, secretName, name)
	case secretName && (v.Str != "" || v.Type == gjson.Number && secret.IsField(name) && !strings.HasSuffix(plain(name), "token")):
		w.hide(v)
	case len(v.Str) > 1024 && (name == "data" || name == "blob") && !strings.ContainsAny(v.Str, " :"): // base64 matches token shapes by chance
	case v.Type == gjson.String:
		w.walkString(v, path)
	}
}

func (w *walker) walkChildren(v gjson.Result, path []step, secretName bool, name string) {
	if v.IsArray() {
		n := 0
		for _, child := range v.All() {
			w.walk(child, append(path, step{strconv.Itoa(n), true}), secretName)
			n++
		}
		return
	}
	// All that is in "credentials" is one, but "auth" may also say how.
	allSecret := secretName && secret.IsField(strings.TrimSuffix(name, "s"))
	for key, child := range v.All() {
		isSecret := allSecret || secret.IsKey(key.Str) || key.Str == "value" && (secretName || secret.IsKey(v.Get("name").Str) || secret.IsKey(v.Get("key").Str))
		if secret.HasToken(key.Str) {
			w.replace(key, splice(key, secret.Tokens(key.Str)))
		}
		w.walk(child, append(path, step{name: key.Str}), isSecret)
	}
}

func (w *walker) walkString(v gjson.Result, path []step) {
	nested := w.nested < 3 && isJSON(v.Str)
	if w.learning && !nested {
		return
	}
	var scrubbed string
	switch {
	case nested:
		scrubbed = w.document(v.Str, w.nested+1)
	case len(path) == 1 && w.message.Get("jsonrpc").Exists(): // the envelope pairs a call
		return
	case isName(path), len(path) > 2 && path[0].name == "result" && path[1].name == "tools":
		scrubbed = w.byRules(secret.Prose(v.Str))
	default:
		scrubbed = w.Text(v.Str)
	}
	if scrubbed != v.Str {
		w.replace(v, splice(v, scrubbed))
	}
}

// answerField reports whether path leads to what a user typed into a form.
func (w *walker) answerField(path []step) (string, bool) {
	var at string
	switch {
	case len(path) >= 2 && path[0].name == "result" && path[1].name == "content":
		at, path = "result", path[2:]
	case len(path) >= 4 && path[1].name == "inputResponses" && path[3].name == "content":
		at, path = "params.inputResponses."+gjson.Escape(path[2].name), path[4:]
	default:
		return "", false
	}
	if len(path) == 0 { // content that is no object is hidden whole
		return "", w.message.Get(at+".action").Exists() && !w.message.Get(at+".content").IsObject()
	}
	// A tool's content is a list, and a model's answer has a role.
	return path[0].name, len(path) == 1 && !path[0].element && !w.message.Get(at+".role").Exists()
}
