// Package redact scrubs messages, frames and spans, by the built-in rules and the user's own.
package redact

import (
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/theory/jsonpath"
	"github.com/tidwall/gjson"

	"github.com/mcpotel/mcpotel/internal/base/ids"
	"github.com/mcpotel/mcpotel/internal/base/secret"
)

const (
	// A value that was hidden once is hidden wherever it comes again, if it is too long to be chance.
	maxLearned, minLearned = 64, 6
	maxNames               = 4096
)

// Rules add to the built-in ones.
type Rules struct {
	// Keys name members, Paths are JSONPaths from the root of a message, and Patterns are regular expressions.
	Keys, Paths, Patterns []string
	// KeepAnswers leaves what users typed into forms, and requestState.
	KeepAnswers bool
	// Machine also hides what tells of this machine and its user.
	Machine bool
}

// Scrubber is not safe for concurrent use. A nil Scrubber changes nothing.
type Scrubber struct {
	rules    Rules
	keys     map[string]bool
	paths    []*jsonpath.Path
	patterns []*regexp.Regexp
	home     *regexp.Regexp

	learned []string
	names   map[string]string
	// secretFields are those in which a form has asked for a secret.
	secretFields map[string]bool
	// inKey holds the sessions whose stderr is in the middle of a private key.
	inKey map[string]secret.KeyBlock
}

// New fails for a path or pattern that does not parse.
func New(rules Rules) (*Scrubber, error) {
	s := &Scrubber{rules: rules, keys: map[string]bool{}, names: map[string]string{}, secretFields: map[string]bool{}, inKey: map[string]secret.KeyBlock{}}
	for _, key := range rules.Keys {
		s.keys[plain(key)] = true
	}
	for _, path := range rules.Paths {
		parsed, err := jsonpath.Parse(path)
		if err != nil {
			return nil, fmt.Errorf("%q is not a JSONPath such as $.params.arguments.ssn: %w", path, err)
		}
		s.paths = append(s.paths, parsed)
	}
	for _, pattern := range rules.Patterns {
		compiled, err := regexp.Compile(pattern)
		if err != nil {
			return nil, err
		}
		if compiled.MatchString("") {
			return nil, fmt.Errorf("the pattern %q matches where there is nothing", pattern)
		}
		s.patterns = append(s.patterns, compiled)
	}
	if home, err := os.UserHomeDir(); rules.Machine && err == nil && len(home) > len("/") {
		s.home = regexp.MustCompile(`(^|[^\w.-])` + regexp.QuoteMeta(strings.ToValidUTF8(strings.TrimRight(home, `/\`), "")) + `($|[^\w.-])`)
	}
	return s, nil
}

// plain spells api_key, apiKey and API-KEY alike.
func plain(key string) string {
	return strings.ToLower(strings.NewReplacer("_", "", "-", "").Replace(key))
}

// IsKey reports whether a member of this name holds a secret.
func (s *Scrubber) IsKey(name string) bool {
	return secret.IsKey(name) || s != nil && s.isUserKey(name)
}

func (s *Scrubber) isUserKey(name string) bool { return len(s.keys) > 0 && s.keys[plain(name)] }

// NoteSecretFields keeps the answers in these fields hidden, even with KeepAnswers.
func (s *Scrubber) NoteSecretFields(names []string) {
	for _, name := range names {
		if s != nil && len(s.secretFields) < 1024 {
			s.secretFields[name] = true
		}
	}
}

func (s *Scrubber) learn(value gjson.Result) {
	if value.Type == gjson.JSON {
		for _, child := range value.All() {
			s.learn(child)
		}
	} else if v := value.String(); len(v) >= minLearned && len(v) <= 4096 && !strings.Contains(v, secret.MaskStart) && v != strings.Trim(secret.Mask, "[]") && !slices.Contains(s.learned, v) {
		s.learned = append(s.learned[max(0, len(s.learned)+1-maxLearned):], strings.Clone(v))
	}
}

// Text scrubs free text.
func (s *Scrubber) Text(text string) string {
	if s == nil {
		return text
	}
	return s.Sentence(secret.ScrubPayload(text))
}

// Sentence scrubs what the analysis has worded. That has applied the built-in rules, which would misread its prose.
func (s *Scrubber) Sentence(text string) string {
	if s == nil {
		return text
	}
	for _, known := range s.learned {
		text = strings.ReplaceAll(text, known, secret.Mask)
	}
	return s.byRules(text)
}

// Name scrubs what a peer or the user has named. The same few come again and again.
func (s *Scrubber) Name(name string) string {
	if s == nil || name == "" {
		return name
	}
	scrubbed, known := s.names[name]
	if !known {
		if len(s.names) == maxNames {
			clear(s.names)
		}
		name = strings.Clone(name)
		scrubbed = s.byRules(secret.Prose(name))
		s.names[name] = scrubbed
	}
	return scrubbed
}

// Label is Name for a server's label or a run's key. Those group things, so they are changed only in what leaves this machine,
// and get a digest that keeps them apart.
func (s *Scrubber) Label(label string) string {
	if s == nil || !s.rules.Machine || s.Name(label) == label {
		return label
	}
	return strings.Replace(s.Name(label), secret.Mask, secret.MaskStart+" "+ids.Short(label)[:6]+"]", 1)
}

// byRules applies the user's own.
func (s *Scrubber) byRules(text string) string {
	if len(s.keys) > 0 {
		text = secret.MaskNamed(text, s.isUserKey)
	}
	for _, pattern := range s.patterns {
		text = pattern.ReplaceAllLiteralString(text, secret.Mask)
	}
	if s.home != nil && strings.ContainsAny(text, `/\`) {
		text = s.home.ReplaceAllString(text, "${1}"+secret.Mask+"${2}")
	}
	return text
}

// located returns the paths in a message that the user's JSONPaths pick, as JSON Pointers.
func (s *Scrubber) located(raw string) map[string]bool {
	var doc any
	if len(s.paths) == 0 || json.Unmarshal([]byte(raw), &doc) != nil {
		return nil
	}
	found := map[string]bool{}
	for _, path := range s.paths {
		for _, node := range path.SelectLocated(doc) {
			found[node.Path.Pointer()] = true
		}
	}
	return found
}
