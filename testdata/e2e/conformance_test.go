package e2e

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/mcpotel/mcpotel/internal/dev/testkit"
)

// conformance returns the status of each check of each scenario.
func conformance(t *testing.T, url string) (checks []string) {
	dir := t.TempDir()
	// It exits 1 for the features that the server lacks.
	out, _ := exec.Command("node_modules/.bin/conformance", "server", "--url", url, "--suite", "all", "-o", dir).CombinedOutput()
	paths, err := filepath.Glob(filepath.Join(dir, "*", "checks.json"))
	require.NoError(t, err)
	require.NotEmpty(t, paths, "%s", out)
	for _, path := range paths {
		scenario := regexp.MustCompile(`-\d{4}-\d\d-\d\dT.*`).ReplaceAllString(filepath.Base(filepath.Dir(path)), "")
		for _, check := range gjson.Parse(testkit.Read(path)).Array() {
			if status := check.Get("status").Str; status != "INFO" {
				checks = append(checks, scenario+" "+check.Get("id").Str+" "+status)
			}
		}
	}
	slices.Sort(checks)
	return checks
}

func TestTheConformanceSuiteCannotTellTheShimIsThere(t *testing.T) {
	server := goServer(t)
	start := func(flag string) string { return serve(t, server, "-http", "ADDRESS", flag) + "/mcp" }
	for _, flag := range []string{"-stateless=true", "-stateless=false"} {
		sessions := testkit.Home(t)
		alone := conformance(t, start(flag))
		passed := strings.Count(strings.Join(alone, "\n"), "SUCCESS")
		require.Greater(t, passed, 100)
		t.Logf("%s: %d checks, of which the server passes %d", flag, len(alone), passed)

		shim, address := testkit.StartHTTPShim(t, mcpotel, "--target", start(flag))
		require.Equal(t, alone, conformance(t, "http://"+address+"/mcp"))
		interrupt(t, shim)

		testkit.RequireSchema(t, testkit.ReadAll(sessions)[0])
		report := mcpotelSays("analyze", "--json", sessions)
		require.Greater(t, report.Get("totals.tool_calls").Int(), int64(40))
		require.NotRegexp(t, `wire\.|capture\.|call\.orphan|call\.hung`, report.Get("findings.#.rule").Raw)
		// The suite's clients are alike, so which of them made a retry is a guess.
		for _, filter := range []string{"status:ok", "status:error", "(tool:*elicit* OR tool:*progress*)"} {
			requireCleanExcerpts(t, sessions, filter+" NOT tool:*input_required*")
		}
		requireHAR(t, output(t, mcpotel, "export", "--format", "har", sessions))
	}
}
