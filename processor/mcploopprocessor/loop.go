package mcploopprocessor

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mcpotel/mcpotel/internal/base/ids"
	"github.com/mcpotel/mcpotel/internal/base/secret"
	"github.com/mcpotel/mcpotel/internal/base/text"
	"github.com/mcpotel/mcpotel/internal/model/call"
	"github.com/mcpotel/mcpotel/internal/model/finding"
	"github.com/mcpotel/mcpotel/internal/model/spans"
)

var (
	ruleRepeat = finding.Define(finding.Rule{
		ID:       "loop.repeat",
		Severity: finding.Warn,
		Traits:   finding.Loop,
		Doc:      "The same call gave the same result again and again.",
	})
	ruleNear = finding.Define(finding.Rule{
		ID:       "loop.near",
		Severity: finding.Warn,
		Traits:   finding.Loop,
		Doc:      "Nearly the same call, or the same one coming back, brought nothing new.",
	})
	ruleCycle = finding.Define(finding.Rule{
		ID:       "loop.cycle",
		Severity: finding.Warn,
		Traits:   finding.Loop,
		Doc:      "Two to five calls went round with unchanged results.",
	})
	ruleError = finding.Define(finding.Rule{
		ID:       "loop.error",
		Severity: finding.Warn,
		Traits:   finding.Loop,
		Doc:      "The same failure came again and again.",
	})
	rulePolling = finding.Define(finding.Rule{
		ID:       "loop.polling",
		Severity: finding.Info,
		Traits:   finding.Loop,
		Doc:      "The agent kept asking, with pauses, and nothing changed.",
	})
)

const (
	// A message names this many tools, and a loop keeps its lines in this many files.
	maxTools, maxFiles = 5, 16
	// editTime is the least that a host needs to make an edit between two calls.
	editTime = 2 * time.Second
)

// loop sums up the steps of one loop. It keeps only the first.
type loop struct {
	first     *step
	threshold int
	tools     []string
	lines     map[digest]call.Lines
	// untold are the spans that have joined since the last finding.
	untold []string

	calls, repeats, paced, failures, streak int
	// hurried counts the repeats that left no time for an edit.
	hurried                    int
	variedCalls, variedResults bool
	// cycle names the calls of the cycle, and inCycle counts the calls that followed it.
	cycle   []string
	inCycle int

	wastedTime                time.Duration
	wastedBytes, wastedTokens int64
	lastResponse              digest
}

func newLoop(first *step, threshold int) *loop {
	return &loop{first: first, threshold: threshold, lines: map[digest]call.Lines{}}
}

func (l *loop) adopt(c *chain) {
	for _, s := range c.steps {
		l.add(s)
	}
	c.steps, c.loop = nil, l
}

func (l *loop) adoptCycle(steps []*step, period int) {
	if l.cycle == nil {
		for _, s := range steps[:period] {
			l.cycle = append(l.cycle, s.name(steps[:period]))
		}
		l.inCycle = len(steps) - 1
	}
	l.inCycle++
	for i, s := range steps {
		if s.loop == nil && !s.exempt {
			s.repeats = i >= period
			l.add(s)
		}
		if s.chain.loop == nil && !s.exempt {
			s.chain.steps, s.chain.loop = nil, l
		}
	}
}

// name adds the server where the steps are not all of one.
func (s *step) name(among []*step) string {
	if slices.ContainsFunc(among, func(other *step) bool { return other.server != s.server }) {
		return s.server + "/" + s.tool
	}
	return s.tool
}

func (l *loop) add(s *step) {
	s.loop = l
	l.calls, l.untold = l.calls+1, append(l.untold, s.span.String())
	l.streak = max(l.streak, s.streak)
	l.variedCalls = l.variedCalls || s != l.first && !s.sameCall(l.first)
	l.variedResults = l.variedResults || !s.sameResult(l.first)
	if s.failed {
		l.failures++
	}
	if !slices.Contains(l.tools, s.tool) && len(l.tools) <= maxTools {
		l.tools = append(l.tools, s.tool)
	}
	if lines, known := l.lines[s.session]; known {
		l.lines[s.session] = call.Lines{First: min(lines.First, s.lines.First), Last: max(lines.Last, s.lines.Last)}
	} else if len(l.lines) < maxFiles {
		l.lines[s.session] = s.lines
	}
	if s.repeats {
		l.addWaste(s)
	}
}

func (l *loop) addWaste(s *step) {
	if l.repeats++; s.paced {
		l.paced++
	}
	took := time.Duration(max(s.end, s.start) - s.start)
	if time.Duration(s.delay)-took < editTime {
		l.hurried++
	}
	if !s.paced && !s.opensTurn {
		took = time.Duration(s.delay) // the model's time for it too
	}
	l.wastedTime += took
	if l.wastedBytes += s.bytes; s.response == 0 || s.response != l.lastResponse {
		l.wastedTokens += s.tokens
	}
	l.lastResponse = s.response
}

// takeEarlier returns the spans that joined along with latest.
func (l *loop) takeEarlier(latest *step) []string {
	earlier := slices.DeleteFunc(l.untold, func(id string) bool { return id == latest.span.String() })
	l.untold = nil
	return earlier
}

// finding tells of the loop as it stands after its latest step.
func (l *loop) finding(latest *step, q quotes) *finding.Finding {
	rule, message := l.verdict()
	if latest.onWireAlone && rule != rulePolling {
		// An edit between two test runs is the usual way to work, and the wire would not show it.
		if latest.role == checking && 2*l.hurried <= l.repeats && l.calls < 2*l.threshold {
			rule.Severity = finding.Info
		}
		message += "; the host's built-in edits are not visible on the wire"
	}
	if strings.Contains(q.arguments, secret.Mask) {
		rule, message = rule.Mild(), message+"; its arguments were scrubbed, and may have differed"
	}
	lines, known := l.lines[latest.session]
	if !known {
		lines = latest.lines
	}
	f := rule.Once(ids.Short("loop", l.first.span.String(), l.first.start.String()), latest.tool, lines, message)
	f.Count = int64(l.calls)
	f.Wasted = &finding.Waste{Millis: spans.Millis(l.wastedTime), Bytes: l.wastedBytes}
	if l.wastedTokens > 0 {
		f.Wasted.Tokens = new(l.wastedTokens)
	}
	if q.arguments != "" {
		f.Samples = append(f.Samples, finding.Sample{Of: "arguments", Text: text.Excerpt(q.arguments), Lines: latest.lines})
	}
	f.Samples = append(f.Samples, finding.Sample{Of: "result", Text: text.Excerpt(q.result), Lines: latest.lines})
	return f
}

func (l *loop) verdict() (finding.Rule, string) {
	tools, allFailed := l.toolNames(), l.failures == l.calls
	switch {
	case 2*l.paced > l.repeats:
		return rulePolling, fmt.Sprintf("%s was polled %d times, and its result did not change", tools, l.calls)
	case allFailed && !l.variedResults:
		return ruleError, fmt.Sprintf("%s failed %d times with the same error", tools, l.calls)
	case 2*l.inCycle > l.calls:
		return ruleCycle, fmt.Sprintf("%s went round %d times (%d calls), and no result changed", strings.Join(l.cycle, " → "), (l.inCycle+len(l.cycle)-1)/len(l.cycle), l.calls)
	case allFailed:
		return ruleError, fmt.Sprintf("%s failed %d times with the same few errors", tools, l.calls)
	case l.variedResults:
		return ruleNear, fmt.Sprintf("%s ran %d times, going back to the same few calls and results", tools, l.calls)
	case l.variedCalls:
		return ruleNear, fmt.Sprintf("%s ran %d times with nearly the same arguments and the same result", tools, l.calls)
	case l.streak < l.threshold:
		return ruleNear, fmt.Sprintf("%s came back %d times among other calls, with the same arguments and the same result", tools, l.calls)
	default:
		return ruleRepeat, fmt.Sprintf("%s ran %d times with the same arguments and the same result", tools, l.calls)
	}
}

func (l *loop) toolNames() string {
	names := slices.Clone(l.tools)
	last := len(names) - 1
	if last == 0 {
		return names[0]
	}
	if last == maxTools {
		names[last] = "others"
	}
	return strings.Join(names[:last], ", ") + " and " + names[last]
}
