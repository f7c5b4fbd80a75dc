package report

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/app/engine"
	"github.com/mcpotel/mcpotel/internal/dev/testkit"
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/host"
	"github.com/mcpotel/mcpotel/internal/model/run"
	"github.com/mcpotel/mcpotel/internal/model/spans"
)

// told is what the end of a transcript says. Its conversation is c1 unless it names another.
type told struct{ conversation, deferred, loaded string }

func (e told) batch() ptrace.Traces {
	return oneSpan(attr.KindEnd, func(_ ptrace.Span, m pcommon.Map) {
		key := run.OfConversation(cmp.Or(e.conversation, "c1"))
		key.Put(m)
		spans.PutStrings(m, attr.DeferredTools, strings.Fields(e.deferred))
		spans.PutStrings(m, attr.LoadedTools, strings.Fields(e.loaded))
	})
}

// lastCostRow is the table's last row, with single spaces.
func lastCostRow(cost *Cost) string {
	var table strings.Builder
	cost.write(&table)
	rows := strings.Split(strings.TrimSpace(table.String()), "\n")
	return strings.Join(strings.Fields(rows[len(rows)-1]), " ")
}

func TestDefinitionsThatAHostDefers(t *testing.T) {
	const (
		script = `
			start {"conversation":"c1"}
			> {~"id":0,"method":"initialize","params":{"clientInfo":{"name":%q}}}
			< {~"id":0,"result":{}}
			> {~"id":1,"method":"tools/list"}
			< {~"id":1,"result":{"tools":[{"name":"a"},{"name":"b.c"}]}}
			end`
		both = "files/a files/b_c"

		all     = "26 B files the definitions of 2 tools; the largest is b.c, 14 B"
		unknown = "up to 26 B files 2 definitions, which Claude Code by default defers until the model asks"
		one     = "12 B files 1 of 2 definitions; Claude Code deferred the other 14 B"
	)
	tests := []struct {
		name string
		// client is Claude Code unless it is given.
		client      string
		transcripts []told
		want        string
	}{
		{name: "a host that defers nothing", client: host.GeminiCLI.ClientName, want: all},
		{name: "the wire alone", want: unknown},
		{name: "Codex", client: host.Codex.ClientName, want: strings.Replace(unknown, "Claude Code", "Codex", 1)},
		{name: "one is loaded", transcripts: []told{{deferred: both, loaded: "files/a"}}, want: one},
		{
			name:        "none is loaded",
			transcripts: []told{{deferred: both}},
			want:        "0 B files 0 of 2 definitions; Claude Code deferred the other 26 B",
		},
		{name: "deferral is off", transcripts: []told{{loaded: "files/a"}}, want: all},
		{
			name:        "a subagent loads the other",
			transcripts: []told{{deferred: both, loaded: "files/a"}, {deferred: both, loaded: "files/b_c"}},
			want:        all,
		},
		{
			name:        "the host has another name for the server",
			transcripts: []told{{deferred: "fs/a fs/b_c git/a git/log", loaded: "fs/a"}},
			want:        one,
		},
		{name: "two servers fit", transcripts: []told{{deferred: "x/a x/b_c y/a y/b_c"}}, want: unknown},
		{name: "the transcript of another run", transcripts: []told{{conversation: "c2", deferred: both}}, want: unknown},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			recording := testkit.Recording(t, fmt.Sprintf(script, cmp.Or(test.client, host.ClaudeCode.ClientName)))
			in := engine.Input{Frames: testkit.Source(testkit.Entries(t, recording))}
			builder := NewBuilder(new(Gate), "")
			require.NoError(t, engine.Run(in, engine.Options{Unfiltered: builder.Observe}, builder.Add))
			for _, end := range test.transcripts {
				builder.Observe(end.batch())
			}

			cost := builder.Report().Context
			require.Equal(t, test.want, lastCostRow(&cost))
			require.EqualValues(t, 26, cost.Definitions[0].Bytes, "bytes is always what was listed")
		})
	}
}

func TestResultsThatGoToAScript(t *testing.T) {
	for _, test := range []struct{ client, callID, want string }{
		{client: host.Codex.ClientName, callID: "exec-1", want: "up to 40 B files 1 result of read, by way of a script"},
		{client: host.Codex.ClientName, callID: "call_1", want: "40 B files 1 result of read"},
		{client: host.ClaudeCode.ClientName, callID: "exec-1", want: "40 B files 1 result of read"},
	} {
		builder := NewBuilder(new(Gate), "")
		require.NoError(t, builder.Add(oneSpan(attr.KindCall, func(_ ptrace.Span, m pcommon.Map) {
			m.PutStr(attr.Operation, attr.ExecuteTool)
			m.PutStr(attr.Tool, "read")
			m.PutStr(attr.Client, test.client)
			m.PutStr(attr.ToolCallID, test.callID)
			m.PutInt(attr.ResponseSize, 40)
		})))

		require.Equal(t, test.want, lastCostRow(&builder.Report().Context))
	}
}
