package transcript_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mcpotel/mcpotel/internal/analysis/transcript"
	"github.com/mcpotel/mcpotel/internal/base/lines"
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/finding"
)

// lastFindings describes the last form of each finding of a rule as "SEVERITY: MESSAGE".
func (c collected) lastFindings(rule string) []string {
	var ids, described []string
	for _, span := range c {
		for f := range finding.Of(span) {
			if f.Rule != rule {
				continue
			}
			if !slices.Contains(ids, f.ID) {
				ids = append(ids, f.ID)
				described = append(described, "")
			}
			described[slices.Index(ids, f.ID)] = string(f.Severity) + ": " + f.Message
		}
	}
	return described
}

func TestWhatCutsACallOff(t *testing.T) {
	claude := func(between ...string) string {
		return file(use("m1", "t1", "run", 1)) + file(append(between, use("m2", "t2", "next", 1), result("t2", "ok"))...)
	}
	codex := func(between ...string) string {
		start := file(functionCall("c1", "run"), functionCall("c2", "other"), output("c2", "ok"))
		return start + file(append(between, item(`"type":"reasoning"`))...)
	}
	gemini := func(between ...string) string {
		start := file(geminiHeader("g1", "main"), geminiResponse("m1", 1, `{"id":"c1","name":"run","status":"executing"}`))
		return start + file(append(between, geminiResponse("m2", 9))...)
	}
	opencode := func(between ...string) string {
		open := opencodeRunning("m1", 1, opencodeCall("c1", "run", 2, `"status":"running"`))
		return opencodeExport("ses_1", "", slices.Concat([]string{open}, between, []string{opencodeResponse("m3", 9)})...)
	}
	copilot := func(between ...string) string {
		return copilotSession("s1", 0, slices.Concat([]string{copilotCall("c1", "run")}, between, []string{copilotMessage("r2", 1)})...)
	}

	for want, transcripts := range map[string][]string{
		"warn: run has no result in the transcript, though the conversation went on": {
			claude(), codex(), gemini(), opencode(), copilot(),
			claude(use("m3", "t3", "next", 1), result("t3", "ok"), prompt("Too late to be the cause")),
			codex(event(`"type":"task_complete"`), event(`"type":"user_message"`)),
		},
		"info: run had no result when the next prompt came": {
			claude(prompt("Next")),
			claude(`{"type":"attachment","attachment":{"type":"queued_command"}}`),
			codex(event(`"type":"task_started"`)),
			gemini(geminiUser("u1", 5, "Next")),
			opencode(opencodeUser("m2", 5, opencodeText)),
			copilot(copilotPrompt),
		},
		"info: run had no result when the context was compacted": {
			claude(`{"type":"system","subtype":"compact_boundary"}`, with(`"isCompactSummary":true`, prompt("So far"))),
			codex(`{"type":"compacted","payload":{}}`),
			gemini(geminiUser("u1", 5, "<state_snapshot>")),
			opencode(opencodeUser("m2", 5, `{"type":"compaction"}`)),
			copilot(copilotEvent("session.compaction_complete", `"success":true`)),
		},
		"info: run had no result when the host stepped in, as it does on a resume": {
			claude(with(`"isMeta":true`, prompt("Continue"))),
			claude(`{"type":"assistant","message":{"model":"<synthetic>"}}`),
			opencode(opencodeUser("m2", 5, `{"type":"text","synthetic":true}`)),
			copilot(copilotResume, copilotPrompt),
		},
		"info: run had no result when the user interrupted it": {
			claude(prompt("[Request interrupted by user]"), prompt("Next")),
			codex(event(`"type":"turn_aborted"`)),
			copilot(copilotEvent("abort", "")),
		},
		"info: run had no result when a request to the model failed": {
			claude(`{"type":"system","subtype":"api_error"}`),
			codex(event(`"type":"task_complete","error":{"message":"limit"}`)),
		},
	} {
		for _, content := range transcripts {
			require.Equal(t, []string{want}, read(t, content).lastFindings("call.unanswered"), content)
		}
	}
}

const (
	passed   = "info: a request to the model failed"
	standing = "warn: a request to the model failed, and the session did not get past it"
)

func claudeAPIError(uuid string) string {
	return `{"type":"assistant","uuid":"` + uuid + `","isApiErrorMessage":true,"message":{"content":"overloaded"}}`
}

func TestAFailedRequestWarnsUnlessAResponseFollows(t *testing.T) {
	opencodeError := func(id string, second int) string {
		return strings.Replace(opencodeRunning(id, second), `"role"`, `"error":{"name":"APIError"},"role"`, 1)
	}
	type parts struct {
		wrap                            func(...string) string
		failed, again, prompt, response string
	}

	for name, format := range map[string]parts{
		"Claude Code": {file, claudeAPIError("e1"), claudeAPIError("e2"), prompt("Again"), use("m1", "t1", "Read", 1)},
		"Codex": {
			file, event(`"type":"error"`), event(`"type":"error"`), event(`"type":"user_message"`), item(`"type":"reasoning"`),
		},
		"Gemini CLI": {
			func(lines ...string) string { return file(geminiHeader("g1", "main")) + file(lines...) },
			`{"id":"e1","type":"error","content":"[API Error: quota]"}`, `{"id":"e2","type":"error","content":"[API Error: quota]"}`,
			geminiUser("u1", 2, "Again"), geminiResponse("m1", 3),
		},
		"opencode": {
			func(messages ...string) string { return opencodeExport("ses_1", "", messages...) },
			opencodeError("e1", 1), opencodeError("e2", 9), opencodeUser("u1", 2, opencodeText), opencodeResponse("m1", 3),
		},
		"Copilot CLI": {
			func(events ...string) string { return copilotSession("s1", 0, events...) },
			copilotEvent("session.error", `"statusCode":500`), copilotEvent("session.error", `"statusCode":500`),
			copilotPrompt, copilotMessage("r1", 1),
		},
	} {
		findings := func(lines ...string) []string { return read(t, format.wrap(lines...)).lastFindings("call.api_error") }

		require.Equal(t, []string{standing}, findings(format.failed, format.prompt), name)
		require.Equal(t, []string{passed}, findings(format.failed, format.prompt, format.response), name)
		require.Equal(t, []string{passed, standing}, findings(format.failed, format.response, format.again), name)
		require.Equal(t, []string{"warn: a request to the model failed (2 times in all), and the session did not get past it"},
			findings(format.failed, format.prompt, format.again), name)
	}
}

func TestAnotherTranscriptMayGetPastAFailedRequest(t *testing.T) {
	main := func(second int) string { return file(prompt("Go"), atSecond(second, use("m1", "t1", "Read", 1))) }
	subagent := file(atSecond(5, with(`"sessionId":"s1","isSidechain":true,"agentId":"a1"`, claudeAPIError("e1"))))
	failed := file(prompt("Go"), claudeAPIError("e1"))
	resumed := strings.ReplaceAll(failed, `"s1"`, `"s2"`)

	for name, test := range map[string]struct {
		files []string
		want  string
	}{
		"the main agent went on":   {[]string{main(9), subagent}, passed},
		"it is read second":        {[]string{subagent, main(9)}, passed},
		"it did not go on":         {[]string{main(1), subagent}, standing},
		"a resumed copy went on":   {[]string{failed, resumed + file(use("m2", "t2", "Read", 1))}, passed},
		"a resumed copy is silent": {[]string{failed, resumed}, standing},
	} {
		require.Equal(t, []string{test.want}, read(t, test.files...).lastFindings("call.api_error"), name)
	}
}

func TestAWarningOfAQuietTranscriptIsTakenBack(t *testing.T) {
	source := func(content string) *lines.Reader {
		src, err := lines.Decode(strings.NewReader(content), "a.jsonl", lines.Position{})
		require.NoError(t, err)
		return src
	}
	start := source(file(prompt("Go"), claudeAPIError("e1")))
	id, _ := transcript.Recognise(start.Head)
	reader := transcript.NewHistory().NewReader("a.jsonl", id)

	var got collected
	require.NoError(t, reader.Read(start, got.add))
	require.Equal(t, []string{passed}, got.lastFindings("call.api_error"))

	require.NoError(t, reader.Pause(got.add))
	require.NoError(t, reader.Pause(got.add))
	require.Equal(t, []string{standing}, got.lastFindings("call.api_error"))
	require.Len(t, got.ofKind(attr.KindVerdict), 1)

	require.NoError(t, reader.Read(source(file(use("m1", "t1", "Read", 1))), got.add))
	require.Equal(t, []string{passed}, got.lastFindings("call.api_error"))
}
