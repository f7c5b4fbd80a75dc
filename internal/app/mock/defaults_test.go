package mock

import "testing"

func TestDefaultAnswers(t *testing.T) {
	const probe = `{~"id":1,"method":"server/discover","params":{"_meta":{MODERN}}}`
	const declined = `{~"id":1,"error":{"code":-32601,"message":"Method not found"}}`
	const madeUp = "the recording has no initialize, so the answer to it is made up"
	legacy := answered("prompts/list", "{}", 1)
	modern := answered("tools/list", `{"_meta":{MODERN}}`, 1)

	runReplays(t, map[string]replayCase{
		"a probe of an earlier server": {script: legacy, input: probe, want: declined},
		"a probe that was ignored":     {script: "> " + probe, input: probe, want: declined},
		"a probe of a later server": {
			script: modern,
			input:  probe,
			want: `{~"id":1,"result":{"resultType":"complete","supportedVersions":["2026-07-28"],` +
				`"capabilities":{"tools":{}},"ttlMs":0,"cacheScope":"private",` +
				`"_meta":{"~/serverInfo":{"name":"files","version":"mock"}}}}`,
		},
		"initialize from the recorded methods": {
			script: legacy,
			input:  `{~"id":1,"method":"initialize","params":{"protocolVersion":"1999"}}`,
			want: `{~"id":1,"result":{"protocolVersion":"2025-11-25","capabilities":{"prompts":{}},` +
				`"serverInfo":{"name":"files","version":"mock"}}}`,
			notes: []string{madeUp},
		},
		"initialize from the recorded probe": {
			script: "> " + probe + `
				< {~"id":1,"result":{"capabilities":{"logging":{}},"_meta":{"~/serverInfo":{"name":"real"}}}}`,
			input: `{~"id":1,"method":"initialize","params":{"protocolVersion":"2025-03-26"}}`,
			want: `{~"id":1,"result":{"protocolVersion":"2025-03-26","capabilities":{"logging":{}},` +
				`"serverInfo":{"name":"real"}}}`,
			notes: []string{madeUp},
		},
		"upkeep": {
			script: legacy,
			input:  `{~"id":1,"method":"logging/setLevel"}` + "\n" + `{~"id":2,"method":"ping","params":{"_meta":{MODERN}}}`,
			want:   `{~"id":1,"result":{}}` + "\n" + `{~"id":2,"result":{"resultType":"complete"}}`,
		},
	})
}
