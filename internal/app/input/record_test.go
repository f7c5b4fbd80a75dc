package input_test

import (
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mcpotel/mcpotel/internal/app/input"
	"github.com/mcpotel/mcpotel/internal/dev/testkit"
	"github.com/mcpotel/mcpotel/internal/model/host"
)

// turn is a prompt of Claude Code in a folder, and one call about it, whose tool is named like the prompt.
func turn(conversation, dir, prompt string, at time.Duration) string {
	const lines = `{"type":"user","sessionId":%[1]q,"cwd":%[2]q,"timestamp":%[3]q,"message":{"content":%[4]q}}
{"type":"assistant","message":{"content":[{"type":"tool_use","id":"%[1]s-%[4]s","name":%[4]q}]}}
{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"%[1]s-%[4]s"}]}}
`
	return fmt.Sprintf(lines, conversation, dir, testkit.Epoch.Add(at).Format(time.RFC3339), prompt)
}

// ofRecord selects the record r1, which ran in the working directory for a minute.
func (f *fixture) ofRecord(started *host.Host, recordings ...string) *input.Selection {
	dir, err := os.Getwd()
	require.NoError(f.t, err)
	r := input.Record{
		ID:         "r1",
		Recordings: recordings,
		Command:    []string{"claude", "-p", "summarise"},
		Host:       started,
		Dir:        dir,
		Began:      testkit.Epoch,
		Ended:      testkit.Epoch.Add(time.Minute),
	}
	s, err := input.OfRecord(r, input.Scope{WithTranscript: true, TranscriptOptional: true}, f.warn)
	require.NoError(f.t, err)
	return s
}

func TestARecordIsItsOwnSessionsAsOneRun(t *testing.T) {
	f := newFixture(t)
	f.record("a.jsonl", session(`"session":"aaaa0001","record":"r1"`, toolCall("a", ""))+
		session(`"session":"aaaa0002","record":"r2"`, toolCall("other", ""))+
		session(`"session":"aaaa0003","record":"r1","client":{"id":"c2"}`, toolCall("b", "")))

	require.Equal(t, "a b", f.tools(f.ofRecord(nil, "a.jsonl")))
	require.Len(t, f.runs(f.ofRecord(nil, "a.jsonl")), 1)
	require.Empty(t, f.warnings)
}

func TestTheTranscriptOfARecordWithNothingOnTheWire(t *testing.T) {
	type transcript struct {
		prompt    string
		at        time.Duration
		elsewhere bool
	}
	tests := map[string]struct {
		transcripts   []transcript
		want, warning string
	}{
		"the only one":      {transcripts: []transcript{{prompt: "a"}}, want: "a"},
		"begun earlier":     {transcripts: []transcript{{prompt: "a", at: -time.Hour}}, warning: "found no transcript"},
		"in another folder": {transcripts: []transcript{{prompt: "a", elsewhere: true}}, warning: "found no transcript"},
		"two at once":       {transcripts: []transcript{{prompt: "a"}, {prompt: "b"}}, warning: "2 conversations"},
		"one with the prompt": {
			transcripts: []transcript{{prompt: "a"}, {prompt: "summarise"}}, want: "summarise",
		},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			for i, kept := range test.transcripts {
				dir, _ := os.Getwd()
				if kept.elsewhere {
					dir = t.TempDir()
				}
				conversation := fmt.Sprint("talk", i)
				f.keepTranscript(conversation+".jsonl", turn(conversation, dir, kept.prompt, kept.at))
			}

			require.Equal(t, test.want, f.tools(f.ofRecord(host.ClaudeCode)))
			if test.warning == "" {
				require.Empty(t, f.warnings)
			} else {
				require.Contains(t, f.warnings[0], test.warning)
			}
			require.Empty(t, f.tools(f.ofRecord(nil)), "a script may have nothing to do with any of them")
		})
	}
}

func TestARecordLeavesOutWhatItsConversationDidBefore(t *testing.T) {
	f := newFixture(t)
	dir, _ := os.Getwd()
	f.keepTranscript("talk.jsonl", turn("talk", dir, "yesterday", -24*time.Hour)+turn("talk", dir, "today", time.Second))

	require.Equal(t, "today", f.tools(f.ofRecord(host.ClaudeCode)))
}
