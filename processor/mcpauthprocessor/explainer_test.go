package mcpauthprocessor_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/require"

	"github.com/mcpotel/mcpotel/internal/app/engine"
	"github.com/mcpotel/mcpotel/internal/app/report"
	"github.com/mcpotel/mcpotel/internal/dev/testkit"
	"github.com/mcpotel/mcpotel/internal/model/finding"
	"github.com/mcpotel/mcpotel/internal/wire/recording"
)

// tokens are the members of credentials, by the names that cases use. The time is 09:00.
var tokens = map[string]string{
	"read":    `"jwt":{"holder":"a","audience":["https://mcp.test"],"scopes":["read"],"expires":"2026-01-01T09:55:00Z"}`,
	"reread":  `"jwt":{"holder":"a","scopes":["read"]}`,
	"write":   `"jwt":{"holder":"a","scopes":["write"]}`,
	"both":    `"jwt":{"holder":"a","scopes":["read","write"]}`,
	"others":  `"jwt":{"holder":"b","scopes":["read","write"]}`,
	"old":     `"jwt":{"expires":"2026-01-01T08:00:00Z"}`,
	"early":   `"jwt":{"not_before":"2026-01-01T09:10:00Z"}`,
	"foreign": `"jwt":{"audience":["https://mcp.test/mcp2","api"]}`,
	"empty":   `"placeholder":true`,
	"raw":     `"scheme":""`,
	"url":     `"in":"query","name":"access_token"`,
	"key":     `"in":"query","name":"api_key"`,
}

// script expands lines of the form TOOL TOKEN STATUS [CHALLENGE] [=> BODY]. A TOKEN of - is none, and an unknown one opaque.
func script(t *testing.T, text string) string {
	out := `start {"target":"https://mcp.test/mcp"}` + "\n"
	for n, line := range strings.Split(strings.TrimSpace(text), "\n") {
		if line[0] >= '0' && line[0] <= '9' {
			out += line + "\n"
			continue
		}
		line, body, _ := strings.Cut(line, " => ")
		words := append(strings.SplitN(line, " ", 4), "")
		credentials, headers := "", "{}"
		if words[1] != "-" {
			credentials = fmt.Sprintf(`{"in":"header","name":"Authorization","scheme":"Bearer","fingerprint":%q,%s}`, words[1], cmp.Or(tokens[words[1]], `"jwt":null`))
		}
		if words[3] != "" {
			data, err := json.Marshal(map[string][]string{"Www-Authenticate": strings.Split(words[3], " | ")})
			require.NoError(t, err)
			headers = string(data)
		}
		if words[2] == "200" {
			body = fmt.Sprintf(`{~"id":1,"result":{"n":%d}}`, n)
		}
		for _, frame := range []string{
			`request {"credentials":[` + credentials + `]}`, `> {~"id":1,"method":"tools/call","params":{"name":"` + words[0] + `"}}`,
			`response {"status":` + words[2] + `,"headers":` + headers + `}`, "< " + cmp.Or(body, "no"), "close",
		} {
			out += fmt.Sprintln(n+100, frame)
		}
	}
	return out + `end {"received":"SIGINT"}`
}

func TestVerdicts(t *testing.T) {
	g := new(report.Gate)
	require.NoError(t, g.Ignore("capture.empty"))
	const path = "testdata/verdicts.txtar"
	archive, err := txtar.ParseFile(path)
	require.NoError(t, err)
	for i, file := range archive.Files {
		given, want, _ := strings.Cut(string(file.Data), "\n\n")
		entries, builder := testkit.Entries(t, testkit.Recording(t, script(t, given))), report.NewBuilder(g, "")
		in := engine.Input{Frames: func(use func([]recording.Entry) error) error { return use(entries) }}
		require.NoError(t, engine.Run(in, engine.Options{AccessOnly: true}, builder.Add))
		got := ""
		for _, f := range slices.SortedStableFunc(slices.Values(builder.Report().Findings), func(a, b finding.Finding) int { return cmp.Compare(a.First, b.First) }) {
			got += f.Line() + "\n"
		}
		if archive.Files[i].Data = []byte(strings.TrimSpace(given) + "\n\n" + got); !*testkit.Update {
			require.Equal(t, want, got, file.Name)
		}
	}
	if *testkit.Update {
		require.NoError(t, os.WriteFile(path, txtar.Format(archive), 0o600))
	}
}
