package timeline

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mcpotel/mcpotel/internal/dev/testkit"
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/call"
	"github.com/mcpotel/mcpotel/internal/model/finding"
)

func TestColumnsArePaddedByDisplayWidth(t *testing.T) {
	row := func(server, name string) *Row {
		return &Row{
			Time:      time.Date(2026, 1, 1, 9, 0, 0, 0, time.Local),
			Server:    server,
			Direction: "c2s",
			ID:        "1",
			Name:      name,
			Status:    "ok",
			Duration:  new(0.012),
			Rounds:    2,
		}
	}
	rows := []*Row{row("files", "tools/call read"), row("文件服务", "tools/call 读取"), row("🔍", "tools/call cafe\u0301")}
	var out strings.Builder

	require.NoError(t, (&Printer{Out: &out}).Print(rows))

	require.Equal(t, ""+
		"2026-01-01    SERVER    PHASE       DIR  ID  WHAT                      STATUS      TOOK\n"+
		"09:00:00.000  files                 C→S  1   tools/call read           ok          12µs    2 rounds\n"+
		"09:00:00.000  文件服务              C→S  1   tools/call 读取           ok          12µs    2 rounds\n"+
		"09:00:00.000  🔍                    C→S  1   tools/call cafe\u0301           ok          12µs    2 rounds\n",
		out.String())
}

// printed gives the rows that have no time that of testkit.Epoch.
func printed(t *testing.T, p *Printer, rows ...*Row) string {
	for _, row := range rows {
		if row.Time.IsZero() {
			row.Time = testkit.Epoch
		}
	}
	var out strings.Builder
	p.Out = &out
	require.NoError(t, p.Print(rows))
	return out.String()
}

func TestPrinterWritesEachKindOfRow(t *testing.T) {
	got := printed(t, &Printer{View: Frames},
		&Row{Server: "files", Phase: "connect", Kind: attr.KindStart},
		&Row{Server: "files", Phase: "connect", Kind: "http_request", Direction: "c2s", HTTPExchange: 3, Text: "POST /"},
		&Row{Server: "files", Phase: "operate", Kind: kindResponse, Direction: "s2c", ID: "1", Name: "ping", Status: "ok"},
		&Row{Server: "files", Phase: "operate", Kind: kindResponse, Direction: "s2c", ID: "2"},
		&Row{Server: "files", Phase: "operate", Kind: attr.KindStderr, Text: "\x1b[2J", Client: 2},
		&Row{Server: "files", Phase: "close", Kind: attr.KindEnd, Time: testkit.Epoch.Add(24 * time.Hour)},
	)

	require.Equal(t, `2026-01-01    SERVER  PHASE       DIR  ID  WHAT                      STATUS          TOOK
09:00:00.000  files   connect              started
09:00:00.000  files               C→S      #3 POST /
09:00:00.000  files   operate     C←S  1   reply to ping             ok
09:00:00.000  files               C←S  2   reply
09:00:00.000  files   operate              stderr: \x1b[2J
2026-01-02
09:00:00.000  files   close                nothing more is recorded
`, got)
}

func TestColumnsOnlyWidenAndOnlySoFar(t *testing.T) {
	p := new(Printer)
	long := strings.Repeat("s", maxServerWidth+1)
	require.Contains(t, printed(t, p, &Row{Server: long, Phase: "connect"}), long+"  connect\n")

	got := printed(t, p, &Row{Server: "s", Phase: "operate"})

	require.Equal(t, "09:00:00.000  s"+strings.Repeat(" ", maxServerWidth-1)+"  operate\n", got)
}

func TestColourLeavesThePaddingOutside(t *testing.T) {
	row := &Row{Server: "files", Name: "ping", Status: attr.Error}
	row.Findings = []finding.Finding{{Rule: "a.b", Severity: finding.Warn, Message: "m"}}

	got := printed(t, &Printer{Colour: true}, row)

	require.Contains(t, got, "\x1b[36mfiles\x1b[0m   ")
	require.Contains(t, got, "\x1b[31merror\x1b[0m\n")
	require.Contains(t, got, "\x1b[33m[WARN] a.b: m\x1b[0m\n")
}

func TestDetails(t *testing.T) {
	sampled := []finding.Finding{{Rule: "a.b", Severity: finding.Info, Message: "m", Samples: []finding.Sample{
		{Text: "elsewhere", Lines: call.Lines{Last: 2}},
		{Text: "here", Lines: call.Lines{Last: 5}},
	}}}
	own := Exchange{Request: json.RawMessage("1"), Response: json.RawMessage("2")}
	long := strings.Repeat("7", maxPayload)
	tests := []struct {
		name  string
		row   Row
		whole bool
		want  []string
	}{
		{name: "a sample", row: Row{Lines: call.Lines{Last: 5}, Findings: sampled}, want: []string{"[INFO] a.b: m: here"}},
		{
			name: "a sample that the row shows",
			row:  Row{Lines: call.Lines{Last: 5}, Text: "here", Findings: sampled},
			want: []string{"[INFO] a.b: m"},
		},
		{name: "payloads", row: Row{Exchange: own}, want: []string{"request: 1", "reply:   2"}},
		{
			name: "those of parts instead",
			row:  Row{Exchange: own, Parts: []Exchange{{Request: json.RawMessage("3")}}},
			want: []string{"request: 3"},
		},
		{name: "a long payload", row: Row{Message: json.RawMessage(long + "8")}, want: []string{long + "…"}},
		{name: "the whole of it", row: Row{Message: json.RawMessage(long + "8")}, whole: true, want: []string{long + "8"}},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			got := strings.TrimSuffix(printed(t, &Printer{Whole: test.whole}, &test.row), "\n")

			require.Equal(t, test.want, strings.Split(got, "\n"+detailIndent)[1:])
		})
	}
}

func TestRemarks(t *testing.T) {
	tests := []struct {
		row  Row
		want string
	}{
		{row: Row{HTTPStatus: 200, Client: 1, Rounds: 1, Split: &Split{Server: 5}}},
		{row: Row{ErrorType: "-32600", HTTPStatus: 400}, want: "-32600, HTTP 400"},
		{row: Row{ErrorType: "500", HTTPStatus: 500}, want: "500"},
		{row: Row{Client: 2, Tokens: 1200, Agent: "a-very-long-name"}, want: "client 2, 1,200 tokens, subagent a-very-long-…"},
		{row: Row{Rounds: 2, TaskStatus: "failed", Polls: 1}, want: "2 rounds, task failed, 1 poll"},
		{row: Row{Split: &Split{Server: 1, User: 2000, Client: 3}}, want: "server 1ms, user 2s, client 3ms"},
		{row: Row{Elicitation: &Elicitation{Action: "decline"}}, want: "decline"},
		{row: Row{Kind: attr.KindOperation, Confidence: attr.NotSeen}, want: "link: not seen"},
		{row: Row{Kind: attr.KindOperation, Confidence: attr.Certain}},
	}
	for _, test := range tests {
		require.Equal(t, test.want, test.row.Remarks())
	}
}

func TestPrinterWritesElicitations(t *testing.T) {
	form := &Elicitation{
		For:     "order",
		Carrier: "mrtr",
		Mode:    "form",
		Message: "Who?",
		Fields:  []Field{{Name: "name", Type: "string", Required: true, Filled: true}, {Name: "age"}},
		Action:  "accept",
		Answer:  json.RawMessage(`{"name":"Ada"}`),
	}
	link := &Elicitation{Carrier: "error", Mode: "url", Message: "Pay", URL: "https://pay.test/1", Host: "pay.test"}
	ignored := &Elicitation{Carrier: "request", Mode: "form", Message: "Sure?"}

	got := printed(t, &Printer{View: Elicitations},
		&Row{Server: "shop", Elicitation: form, Duration: new(5000.0)},
		&Row{Server: "shop", Elicitation: link, Status: attr.Unknown},
		&Row{Server: "shop", Elicitation: ignored, Status: attr.Unanswered},
	)

	require.Equal(t, `2026-01-01
09:00:00.000  shop    order asked in a round, in form mode: "Who?"
              fields: name (string, required), age (any)
              action: accept after 5s; filled name
              answer: {"name":"Ada"}
09:00:00.000  shop    the server asked by error -32042, in url mode: "Pay"
              url:    https://pay.test/1 (host pay.test)
              action: not seen; the call was sent again
09:00:00.000  shop    the server asked by a request, in form mode: "Sure?"
              action: none (unanswered)
`, got)
}
