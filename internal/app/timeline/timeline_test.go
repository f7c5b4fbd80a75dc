package timeline

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/analysis/filter"
	"github.com/mcpotel/mcpotel/internal/analysis/redact"
	"github.com/mcpotel/mcpotel/internal/app/engine"
	"github.com/mcpotel/mcpotel/internal/dev/testkit"
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/finding"
	"github.com/mcpotel/mcpotel/internal/model/spans"
	"github.com/mcpotel/mcpotel/internal/wire/recording"
)

func TestMain(m *testing.M) {
	time.Local = time.UTC
	os.Exit(m.Run())
}

func entriesOf(t *testing.T, script string) []recording.Entry {
	return testkit.Entries(t, testkit.Recording(t, script))
}

// analyse hands the spans of some entries to use. filterSource may be "".
func analyse(t *testing.T, entries []recording.Entry, filterSource string, use func(ptrace.Traces)) {
	options := engine.Options{InStep: true}
	if filterSource != "" {
		expr, err := filter.Parse(filterSource)
		require.NoError(t, err)
		options.Filter = filter.NewCalls(expr)
		options.Filter.ByFrame = true
	}
	in := engine.Input{Frames: testkit.Source(entries)}
	require.NoError(t, engine.Run(in, options, func(td ptrace.Traces) error {
		use(td)
		return nil
	}))
}

func rowsOf(t *testing.T, options Options, script string) []*Row {
	return filteredRows(t, options, "", script)
}

func filteredRows(t *testing.T, options Options, filterSource, script string) []*Row {
	entries := entriesOf(t, script)
	timeline := New(options)
	timeline.AddFrames(entries)
	analyse(t, entries, filterSource, timeline.AddSpans)
	return timeline.Take()
}

// outline gives the first line, the kind, the name and the status of each row.
func outline(rows []*Row) []string {
	var lines []string
	for _, row := range rows {
		lines = append(lines, oneLine(fmt.Sprintf("%d %s %s %s", row.First, row.Kind, row.Name, row.Status)))
	}
	return lines
}

func rulesOf(row *Row) []string {
	var rules []string
	for _, f := range row.Findings {
		rules = append(rules, f.Rule)
	}
	return rules
}

func newScrubber(t *testing.T, rules redact.Rules) *redact.Scrubber {
	scrubber, err := redact.New(rules)
	require.NoError(t, err)
	return scrubber
}

// order is an operation of two rounds, between which the user takes 5 s to fill in a form.
const order = `
	> {~"id":1,"method":"tools/call","params":{"name":"order"}}
	wait 400ms
	< {~"id":1,"result":{"resultType":"input_required","inputRequests":{"who":` + question + `}}}
	wait 5s
	> {~"id":2,"method":"tools/call","params":{"name":"order","inputResponses":{"who":` + answer + `}}}
	wait 600ms
	< {~"id":2,"result":{"content":[]}}
	end`

const (
	question = `{"method":"elicitation/create","params":{"message":"Who?","requestedSchema":` +
		`{"type":"object","required":["name"],"properties":{"name":{"type":"string"},"age":{"type":"integer"}}}}}`
	answer = `{"action":"accept","content":{"name":"Ada"}}`
)

func TestRowsAreInOrderOfTheirStartsAcrossServers(t *testing.T) {
	rows := rowsOf(t, Options{}, `
		start {"label":"a"}
		> {~"id":1,"method":"tools/call","params":{"name":"slow","_meta":{"progressToken":"p"}}}
		< {~"method":"notifications/progress","params":{"progressToken":"p","progress":1}}
		tick 1s
		< {~"id":1,"result":{"isError":true}}
		end
		start {"label":"b","after":"500ms"}
		! warming up
		end`)

	require.Equal(t, []string{
		"1 start session start",
		"2 call tools/call slow error",
		"7 start session start",
		"8 stderr stderr",
		"9 end session end",
		"6 end session end",
	}, outline(rows))
	require.Equal(t, attr.ToolError, rows[1].ErrorType)
	require.Equal(t, new(1002.0), rows[1].Duration)
	require.Nil(t, rows[1].Request, "payloads were not asked for")
	require.Equal(t, "warming up", rows[3].Text)
}

func TestAnOperationIsOneRow(t *testing.T) {
	rows := rowsOf(t, Options{Payloads: true, Steps: true}, order)

	require.Len(t, rows, 3)
	operation := rows[1]
	require.Equal(t, []string{"2 operation tools/call order ok"}, outline(rows[1:2]))
	require.Equal(t, &Split{Server: 1000, User: 5000}, operation.Split)
	require.Len(t, operation.Parts, 2)
	require.Contains(t, string(operation.Parts[1].Request), `"id":2`)

	tookByKind := map[string][]float64{}
	for _, step := range operation.Steps {
		tookByKind[step.Kind] = append(tookByKind[step.Kind], *step.Duration)
		require.Equal(t, step.Kind == attr.KindQuestion, step.Elicitation != nil)
	}
	require.Equal(t, map[string][]float64{"round": {400, 600}, "question": {5000}}, tookByKind)
}

const hangs = `
	> {~"id":1,"method":"tools/call","params":{"name":"slow"}}
	tick 1h
	< {~"id":1,"result":{"content":[]}}
	end`

func TestLiveAPartThatExplainsAWaitHasARow(t *testing.T) {
	require.Contains(t, outline(rowsOf(t, Options{Live: true}, order)),
		"2 round tools/call order (round 1) input_required")
	require.Contains(t, outline(rowsOf(t, Options{Live: true}, hangs)), "2 hung hung: tools/call slow")
	require.Len(t, rowsOf(t, Options{}, hangs), 3)
}

func TestAFindingThatIsReplacedLeavesItsRowAndOneThatGrowsStays(t *testing.T) {
	timeline := New(Options{})
	first := new(Row)
	second := new(Row)
	third := new(Row)

	timeline.addFinding(first, finding.Finding{ID: "f", Rule: "a.grows", Count: 1})
	timeline.addFinding(second, finding.Finding{ID: "f", Rule: "a.grows", Count: 2})
	timeline.addFinding(second, finding.Finding{ID: "f", Rule: "a.grows", Count: 3})
	require.Equal(t, []string{"a.grows"}, rulesOf(first))
	require.Equal(t, []finding.Finding{{ID: "f", Rule: "a.grows", Count: 3}}, second.Findings)

	timeline.addFinding(third, finding.Finding{ID: "f", Rule: "a.replaces"})
	require.Empty(t, second.Findings)
	require.Equal(t, []string{"a.replaces"}, rulesOf(third))
}

func TestElicitationsView(t *testing.T) {
	want := &Elicitation{
		For:     "order",
		Carrier: "mrtr",
		Mode:    "form",
		Message: "Who?",
		Action:  "accept",
		Fields: []Field{
			{Name: "name", Type: "string", Required: true, Filled: true},
			{Name: "age", Type: "integer"},
		},
	}
	rows := rowsOf(t, Options{View: Elicitations}, order)
	require.Len(t, rows, 1)
	require.Equal(t, want, rows[0].Elicitation)

	rows = rowsOf(t, Options{View: Elicitations, Answers: true}, order)
	require.Equal(t, `{"name":"Ada"}`, string(rows[0].Elicitation.Answer))
}

func TestPhases(t *testing.T) {
	rows := rowsOf(t, Options{}, `
		> {~"id":0,"method":"server/discover"}
		< {~"id":0,"error":{"code":-32601,"message":"no"}}
		> {~"id":1,"method":"initialize"}
		< {~"id":1,"result":{}}
		> {~"method":"notifications/initialized"}
		< {~"method":"notifications/tools/list_changed"}
		> {~"id":2,"method":"ping"}
		< {~"id":2,"result":{}}
		end`)

	var phases []string
	for _, row := range rows {
		phases = append(phases, row.Phase)
	}
	require.Equal(t, "connect discover initialize initialize initialize operate close", strings.Join(phases, " "))
}

func TestTakeForgetsRowsAndEndedSessions(t *testing.T) {
	timeline := New(Options{})
	analyse(t, entriesOf(t, order), "", timeline.AddSpans)

	require.NotEmpty(t, timeline.Take())
	require.Empty(t, timeline.Take())
	require.Empty(t, timeline.sessions)
}

func TestRowsOfATranscript(t *testing.T) {
	batch := spans.NewBatch()
	add := func(line int64, kind string, attributes map[string]any) {
		m := batch.Add(spans.Source{Service: "host", Session: "t1"}).Attributes()
		require.NoError(t, m.FromRaw(attributes))
		m.PutStr(attr.Kind, kind)
		m.PutStr(attr.Transcript, "t1")
		m.PutStr(attr.RunID, "r1")
		m.PutInt(attr.FirstLine, line)
	}
	add(1, attr.KindTurn, map[string]any{attr.Tokens: 1200})
	add(2, attr.KindModel, nil)
	add(3, attr.KindCall, map[string]any{
		attr.Tool:          "Bash",
		attr.AgentID:       "a1",
		attr.Outcome:       attr.Error,
		attr.ToolArguments: "{\n \"pin\": \"1234\"}",
		attr.ErrorText:     "<exit> 1",
	})
	add(4, attr.KindEnd, nil)
	td := batch.Take()

	// A transcript has no frames, so its rows are the same in that view.
	for _, view := range []View{Operations, Frames} {
		scrubber := newScrubber(t, redact.Rules{Paths: []string{"$.params.arguments.pin"}})
		timeline := New(Options{View: view, Payloads: true, Narrowed: true, Scrubber: scrubber})
		timeline.AddSpans(td)
		rows := timeline.Take()

		require.Equal(t, []string{"1 turn turn", "3 call Bash error"}, outline(rows))
		require.EqualValues(t, 1200, rows[0].Tokens)
		require.Equal(t, "a1", rows[1].Agent)
		require.Empty(t, rows[1].Phase)
		require.Equal(t, `{"pin":"[redacted]"}`, string(rows[1].Request))
		require.Equal(t, `"<exit> 1"`, string(rows[1].Response))
	}
}

func TestPayloadsAndNamesAreScrubbed(t *testing.T) {
	const script = `
		> {~"id":0,"method":"initialize","params":{"clientInfo":{"name":"private"}}}
		< {~"id":0,"result":{}}
		> {~"id":1,"method":"tools/call","params":{"name":"private","arguments":{"password":"hunter2"}}}
		! private
		< {~"id":1,"result":{"content":[{"type":"text","text":"private"}]}}
	` + order

	for _, view := range []View{Operations, Frames} {
		scrubber := newScrubber(t, redact.Rules{Patterns: []string{"private"}})
		rows := rowsOf(t, Options{View: view, Payloads: true, Steps: true, Scrubber: scrubber}, script)
		for _, row := range rows {
			row.Findings = nil // these are mcp_redact's to scrub
		}

		got := printed(t, &Printer{View: view}, rows...)
		require.Contains(t, got, `{"password":"[redacted]"}`)
		require.NotRegexp(t, "private|hunter2|Ada", got)
	}
}
