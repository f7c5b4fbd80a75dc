package mcplintprocessor_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/mcpotel/mcpotel/internal/app/engine"
	"github.com/mcpotel/mcpotel/internal/app/report"
	"github.com/mcpotel/mcpotel/internal/dev/testkit"
	"github.com/mcpotel/mcpotel/internal/model/finding"
	"github.com/mcpotel/mcpotel/internal/wire/recording"
)

var shorthand = strings.NewReplacer(
	"$META", `"_meta":{"~/protocolVersion":"2026-07-28","~/clientCapabilities":{}}`,
	"$VERSION", `"~/protocolVersion":"2026-07-28"`,
	"$DONE", `"resultType":"complete"`,
	"$CACHED", `"resultType":"complete","ttlMs":0,"cacheScope":"public"`,
	"$OBJECT", `"inputSchema":{"type":"object"}`,
)

// expander turns a case into a script of testkit's. testdata/README.md has the verbs that it adds.
type expander struct {
	lines            []string
	baseline         string
	overHTTP         bool
	exchanges, ids   int
	version, session string
}

func (e *expander) add(format string, args ...any) {
	e.lines = append(e.lines, fmt.Sprintf(format, args...))
}

func (e *expander) call(request, response string) {
	if e.overHTTP {
		e.do("POST | " + request + " => " + map[bool]string{true: "202", false: "200 | " + response}[response == ""])
	} else if e.add("> %s", request); response != "" {
		e.add("< %s", response)
	}
}

func (e *expander) do(line string) {
	verb, rest, _ := strings.Cut(line, " ")
	switch verb {
	case "baseline":
		e.baseline = `{"format":"mcpotel-baseline","version":1,"servers":` + rest + "}"
	case "http":
		e.overHTTP, e.session = true, rest
		e.add(`start {"target":"https://mcp.test/mcp"}`)
	case "handshake":
		words := append(strings.Fields(rest), "", "")
		e.ids++
		e.call(fmt.Sprintf(`{~"id":"h%d","method":"initialize","params":{"protocolVersion":%q,"capabilities":%s}}`, e.ids, words[0], cmp.Or(words[2], "{}")),
			fmt.Sprintf(`{~"id":"h%d","result":{"protocolVersion":%q,"capabilities":%s}}`, e.ids, words[0], cmp.Or(words[1], `{"tools":{"listChanged":true}}`)))
		e.version = words[0]
		e.call(`{~"method":"notifications/initialized"}`, "")
	case "list":
		meta, hints := "", ""
		if e.ids++; e.version == "" {
			meta, hints = shorthand.Replace("$META"), shorthand.Replace("$CACHED,")
		}
		e.call(fmt.Sprintf(`{~"id":"l%d","method":"tools/list","params":{%s}}`, e.ids, meta), fmt.Sprintf(`{~"id":"l%d","result":{%s"tools":[%s]}}`, e.ids, hints, rest))
	case "POST", "GET", "DELETE":
		e.exchange(verb, rest)
	default:
		e.lines = append(e.lines, line)
	}
}

func (e *expander) exchange(method, line string) {
	asked, answered, _ := strings.Cut(line, "=> ")
	given, message, _ := strings.Cut(asked, "| ")
	status, reply, _ := strings.Cut(answered, " | ")
	status, returned, _ := strings.Cut(status, " ")
	message = strings.TrimSpace(message)
	body := gjson.Parse(strings.Replace(message, "{~", "{", 1))
	request := map[string]string{"Accept": "application/json, text/event-stream", "User-Agent": "test", "method": method}
	response := map[string]string{"status": status}
	if reply != "" {
		response["Content-Type"] = "application/json"
	}
	switch version := body.Get("params._meta.~/protocolVersion").Str; {
	case version != "":
		request["Mcp-Protocol-Version"], request["Mcp-Method"], request["Mcp-Name"] = version, body.Get("method").Str, body.Get("params.name").Str
	case body.Get("method").Str == "initialize":
		response["mcp_session"] = e.session
	default:
		request["Mcp-Protocol-Version"], request["mcp_session"] = e.version, e.session
	}
	e.exchanges++
	if e.add("%d request %s", e.exchanges, head(request, given)); message != "" {
		e.add("%d > %s", e.exchanges, message)
	}
	e.add("%d response %s", e.exchanges, head(response, returned))
	for part := range strings.SplitSeq(reply, " | ") {
		if part != "" && part[0] == '{' {
			part = "< " + part
		}
		if part != "" {
			e.add("%d %s", e.exchanges, part)
		}
	}
	e.add("%d close", e.exchanges)
}

// head lays NAME=VALUE pairs over the usual ones. A capital makes a header, and anything else a member of the frame.
func head(usual map[string]string, given string) []byte {
	for pair := range strings.SplitSeq(given, " & ") {
		name, value, _ := strings.Cut(strings.TrimSpace(pair), "=")
		usual[name] = value
	}
	headers := http.Header{}
	members := map[string]any{"headers": headers}
	for name, value := range usual {
		switch {
		case value == "":
		case name == "status":
			members[name], _ = strconv.Atoi(value)
		case name == "jwt":
			members["credentials"] = json.RawMessage(`[{"in":"header","name":"Authorization","scheme":"Bearer","fingerprint":"t","jwt":` + value + "}]")
		case name[0] <= 'Z':
			headers.Set(name, value)
		default:
			members[name] = value
		}
	}
	data, _ := json.Marshal(members)
	return data
}

// findings analyses the lines of a case that have no mark, or the given one.
func findings(t *testing.T, text string, mark string) []finding.Finding {
	e, opts := new(expander), engine.Options{}
	for line := range strings.Lines(shorthand.Replace(text)) {
		if line = strings.TrimSpace(strings.TrimPrefix(line, mark)); line != "" && !strings.ContainsAny(line[:1], "+-=") {
			e.do(line)
		}
	}
	if e.add("end"); e.baseline != "" {
		opts.Baseline = filepath.Join(t.TempDir(), "baseline.json")
		require.NoError(t, os.WriteFile(opts.Baseline, []byte(e.baseline), 0o600))
	}
	entries, builder := testkit.Entries(t, testkit.Recording(t, strings.Join(e.lines, "\n"))), report.NewBuilder(new(report.Gate), "")
	opts.Unfiltered = builder.Observe
	require.NoError(t, engine.Run(engine.Input{Frames: func(use func([]recording.Entry) error) error { return use(entries) }}, opts, builder.Add))
	return builder.Report().Findings
}

// ownRules reads the ids from the source, so that a new rule cannot go without a case.
func ownRules(t *testing.T) (rules []string) {
	sources, err := filepath.Glob("*.go")
	require.NoError(t, err)
	for _, source := range sources {
		for _, match := range regexp.MustCompile(`\bID: +"([a-z]+\.\w+)"`).FindAllStringSubmatch(testkit.Read(source), -1) {
			rules = append(rules, match[1])
		}
	}
	require.NotEmpty(t, rules)
	return append(rules, finding.ToolChanged.ID, finding.ToolAdded.ID, finding.ToolRemoved.ID)
}

func TestEachRuleFiresAndSparesItsNearMiss(t *testing.T) {
	own := ownRules(t)
	untested := slices.Clone(own)
	paths, err := filepath.Glob("testdata/*.txtar")
	require.NoError(t, err)
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		require.NoError(t, err)
		for i, file := range archive.Files {
			rule, _, _ := strings.Cut(file.Name, ":")
			untested = slices.DeleteFunc(untested, func(id string) bool { return id == rule })
			t.Run(file.Name, func(t *testing.T) {
				given, _, _ := strings.Cut(string(file.Data), "\n= ")
				got, worst := strings.TrimSpace(given)+"\n", -1
				for _, f := range findings(t, given, "+ ") {
					if slices.Contains(own, f.Rule) && (f.Rule == rule || f.Severity != finding.Info) {
						got += "= " + f.Line() + "\n"
						for _, s := range f.Samples {
							got += "=   " + s.Of + ": " + s.Text + "\n"
						}
					}
					if f.Rule == rule {
						worst = max(worst, f.Severity.Rank())
					}
				}
				require.GreaterOrEqual(t, worst, 0, "the rule does not fire")
				for _, f := range findings(t, given, "- ") {
					spared := f.Rule == rule && f.Severity.Rank() < worst && strings.Contains(file.Name, "(mild)") || f.Rule != rule && (f.Severity == finding.Info || !slices.Contains(own, f.Rule))
					require.True(t, spared, "the near miss has %s", f.Line())
				}
				if archive.Files[i].Data = []byte(got + "\n"); !*testkit.Update {
					require.Equal(t, string(file.Data), got+"\n")
				}
			})
		}
		if *testkit.Update {
			require.NoError(t, os.WriteFile(path, txtar.Format(archive), 0o600))
		}
	}
	require.Empty(t, untested)
}

func TestAFaultAThousandTimesIsOneFinding(t *testing.T) {
	var script strings.Builder
	for id := range 1000 {
		fmt.Fprintf(&script, `> {~"id":%d,"method":"tools/call","params":{"name":"t%[1]d",$META}}`+"\n"+`< {~"id":%[1]d,"result":{"content":[]}}`+"\n", id)
	}
	found := findings(t, script.String(), "")
	require.Len(t, found, 1)
	require.Equal(t, "spec.result_type", found[0].Rule)
	require.EqualValues(t, 1000, found[0].Count)
}
