package finding

import (
	"slices"
	"strconv"

	"github.com/mcpotel/mcpotel/internal/base/ids"
	"github.com/mcpotel/mcpotel/internal/base/text"
)

const (
	maxSamples = 3
	maxGroups  = 1000
	// Each unreadable line has a finding of its own, until the rest share the last.
	namedUnreadable = 20
)

// Tally turns the repeats of a fault into one finding that grows.
type Tally struct {
	// Scope keeps the IDs apart from those of other tallies.
	Scope  string
	groups map[group]*Finding
}

type group struct {
	rule, key string
	severity  Severity
}

// Add counts an occurrence in the group of rule and key. The caller words the Message.
func (t *Tally) Add(rule Rule, key, tool string, at Lines, sample string) *Finding {
	g := group{rule.ID, key, rule.Severity}
	f := t.groups[g]
	if f == nil {
		f = rule.Once(ids.Short(t.Scope, rule.ID, string(rule.Severity), key, strconv.FormatInt(at.First, 10)), tool, at, "")
		f.Count = 0
		if t.groups == nil {
			t.groups = map[group]*Finding{}
		}
		if len(t.groups) < maxGroups {
			t.groups[g] = f
		}
	}
	f.Count++
	f.First, f.Last = min(f.First, at.First), max(f.Last, at.Last)
	if sample != "" && len(f.Samples) < maxSamples {
		excerpt := text.Excerpt(sample)
		if !slices.ContainsFunc(f.Samples, func(s Sample) bool { return s.Text == excerpt }) {
			f.Samples = append(f.Samples, Sample{Text: excerpt, Lines: at})
		}
	}
	return f
}

// Say words a finding by its first occurrence, and adds how often it has happened.
func (t *Tally) Say(rule Rule, key, tool string, at Lines, sample string, message func() string) *Finding {
	f := t.Add(rule, key, tool, at, sample)
	if f.Count == 1 {
		f.Message = message()
		return f
	}
	grown := *f
	grown.Message += " (" + strconv.FormatInt(f.Count, 10) + " times in all)"
	return &grown
}

// Unreadable tells of the nth line of a file that could not be read.
func (t *Tally) Unreadable(n int64, at Lines, why string) *Finding {
	group := ""
	if n < namedUnreadable {
		group = strconv.FormatInt(at.First, 10)
	}
	return t.Say(unreadable, group, "", at, "", func() string {
		return "a line of the file cannot be read and was skipped: " + text.Excerpt(why)
	})
}
