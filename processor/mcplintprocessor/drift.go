package mcplintprocessor

import (
	"cmp"
	"fmt"

	"github.com/mcpotel/mcpotel/internal/base/ids"
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/finding"
	"github.com/mcpotel/mcpotel/internal/model/toolset"
)

var (
	ruleNoBaseline = finding.Define(finding.Rule{
		ID:       "tool.no_baseline",
		Severity: finding.Warn,
		Doc:      "A server lists tools, and the baseline has no entry with its label.",
	})
	ruleUnchecked = finding.Define(finding.Rule{
		ID:       "tool.unchecked",
		Severity: finding.Info,
		Doc:      "Tools were called and never listed, so nothing could be compared with the baseline.",
	})
)

// offerKey has the command, since two servers of a run may share a label.
type offerKey struct{ run, label, command string }

// offer is what one server has listed to one run, over all its sessions.
type offer struct {
	id    string
	tools map[string]toolKey
	// whole is the last whole list, and missed the trusted tools that no list has had.
	whole, missed toolset.Names
}

func (c *call) offer() *offer {
	key := offerKey{c.str(attr.RunID), c.source.Service, c.command}
	o, known := c.offers.Get(key)
	if !known {
		o = &offer{id: ids.Short(key.run, key.label, key.command), tools: map[string]toolKey{}, missed: toolset.Names{}}
		c.offers.Add(key, o)
	}
	return o
}

// tell raises a finding that a later one with the same subject replaces.
func (c *call) tell(o *offer, rule finding.Rule, name, subject string, lines finding.Lines, message string, samples ...finding.Sample) {
	f := rule.Once(o.id+"\x00"+name+"\x00"+subject, name, cmp.Or(lines, finding.LinesOf(c.span)), message)
	f.Samples = samples
	f.Attach(c.span)
}

func (c *call) checkDrift(o *offer, name string, key toolKey, t *tool) {
	earlier, seen := o.tools[name]
	if earlier == key || !seen && len(o.tools) == maxListed {
		return
	}
	o.tools[name] = key
	here := finding.LinesOf(c.span)
	trusted, hasEntry := c.baseline[c.source.Service]
	switch before := c.tools.get(earlier); {
	case seen && before != nil:
		c.tellChanges(o, name, before.Definition, t.Definition, "changed during the run")
	case trusted[name] != nil:
		if c.tellChanges(o, name, trusted[name], t.Definition, "differs from the baseline"); o.missed[name] {
			c.tell(o, finding.ToolRemoved.Mild(), name, "removed", here, name+" of the baseline was missing from a list, and listed later in the run")
		}
	case seen:
	case hasEntry:
		c.tell(o, finding.ToolAdded, name, "added", here, name+" is not in the baseline; if you trust it, save the baseline again")
	case c.baseline != nil && len(o.tools) == 1:
		c.tell(o, ruleNoBaseline, "", "", here, fmt.Sprintf("the baseline has no server labelled %s, so its tools are not checked; add it with `mcpotel baseline`, or give the shim the --label that the baseline has", c.source.Service))
	case o.whole != nil && c.sawAll(finding.ToolAdded):
		c.report(fault{rule: finding.ToolAdded.Mild(), about: name}, "%s appeared during the run", name)
	}
}

func (c *call) tellChanges(o *offer, name string, before, after toolset.Definition, how string) {
	for _, change := range toolset.Compare(before, after) {
		lines, message := finding.LinesOf(c.span), fmt.Sprintf("the %s of %s %s", change.Field, name, how)
		if where := change.Where(); where != change.Field {
			message += ", in " + where
		}
		c.tell(o, finding.ToolChanged, name, change.Field+how, lines, message,
			finding.Sample{Of: "was", Text: change.Before, Lines: lines}, finding.Sample{Of: "now", Text: change.After, Lines: lines})
	}
}

func (c *call) checkRemoved(o *offer, whole toolset.Names, lines finding.Lines) {
	for _, name := range toolset.Sorted(c.baseline[c.source.Service]) {
		if _, seen := o.tools[name]; !seen && !o.missed[name] && len(o.tools) < maxListed {
			o.missed[name] = true
			c.tell(o, finding.ToolRemoved, name, "removed", lines, name+" is in the baseline, and the server no longer lists it")
		}
	}
	for _, name := range toolset.Sorted(o.whole) {
		if !whole[name] && c.sawAll(finding.ToolRemoved) {
			c.report(fault{rule: finding.ToolRemoved.Mild(), about: name, lines: lines}, "%s was no longer listed, later in the run", name)
		}
	}
	o.whole = whole
}

func (c *call) closeDrift() {
	if c.baseline != nil && c.called && !c.listed {
		c.say(ruleUnchecked, "no whole tools/list was recorded, so the server's tools were not compared with the baseline")
	}
}
