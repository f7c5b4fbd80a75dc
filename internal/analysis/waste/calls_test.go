package waste_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/mcpotel/mcpotel/internal/model/attr"
)

func TestLargeResults(t *testing.T) {
	large := tool("query", "{}", kilobytes(60))
	content := `"content":[{"type":"text","text":"` + kilobytes(60) + `"}]`
	structured := `"structuredContent":{"a":"` + kilobytes(60)[8:] + `"}`
	image := `{"content":[{"type":"image","data":"` + kilobytes(900) + `"}]}`
	once := func(name string) string {
		return "waste.large_result 15000: " + name + " returned 1 oversized result, " +
			"about 15,000 tokens (estimated from bytes), which later requests carry too"
	}
	query := []string{once("query")}

	check(t, map[string]example{
		"below the limit":    {spans: []span{tool("query", "{}", kilobytes(39)), tool("query", "{}", kilobytes(39))}},
		"an image":           {spans: []span{tool("shot", "{}", image).onWire(), tool("shot", "{}", image).foreign()}},
		"a call of a loop":   {spans: []span{large.with(looped, true)}},
		"by tool":            {spans: []span{large, large.with(attr.Tool, "dump")}, want: []string{once("query"), once("dump")}},
		"by run":             {spans: []span{large, large.with(attr.RunID, "r2")}, want: []string{once("query"), once("query")}},
		"text and structure": {spans: []span{tool("query", "{}", "{"+content+","+structured+"}").onWire()}, want: query},
		"structure alone":    {spans: []span{tool("query", "{}", `{"content":[],`+structured+"}").onWire()}, want: query},
		"client and server":  {spans: []span{large.with(parent, 2).foreign(), large.foreign()}, want: query},
		"a tool's error on the wire": {
			spans: []span{large.with(attr.ToolResult, nil).with(attr.Response, `{"result":{"isError":true,`+content+"}}").onWire()},
			want:  query,
		},
		"summed": {
			spans: []span{large, tool("query", "{}", "ok"), large.with(attr.AgentID, "a1")},
			want: []string{"waste.large_result 30000: query returned 2 oversized results, " +
				"about 30,000 tokens (estimated from bytes), which later requests carry too"},
		},
	})
}

func TestRereads(t *testing.T) {
	text := kilobytes(12)
	read := tool("Read", `{"file_path":"a.go"}`, text)
	twice := func(name, arguments string) []span { return slices.Repeat([]span{tool(name, arguments, text)}, 2) }
	again := func(name string) []string {
		return []string{"waste.reread 3000: " + name + " read an unchanged file again 1 time, about 3,000 tokens (estimated from bytes)"}
	}

	check(t, map[string]example{
		"changed":             {spans: []span{read, read.with(attr.ToolResult, text+"y")}},
		"an equal file":       {spans: []span{read, read.with(attr.ToolArguments, `{"file_path":"b.go"}`)}},
		"after a compaction":  {spans: []span{read, read.with(attr.Compactions, 1)}},
		"after results went":  {spans: []span{chat(90, 0), read, chat(60, 0), read}},
		"by a subagent":       {spans: []span{read, read.with(attr.AgentID, "a1")}},
		"a small file":        {spans: slices.Repeat([]span{read.with(attr.ToolResult, kilobytes(2))}, 3)},
		"a search":            {spans: twice("Grep", `{"pattern":"x","path":"a.go"}`)},
		"a name with read in": {spans: twice("spreadsheet_check", `{"path":"a.ods"}`)},
		"a test":              {spans: twice("Bash", `{"command":"go test ./... | tail -99"}`)},
		"another folder": {spans: []span{
			tool("shell", `{"cmd":"cat a.go","workdir":"/a"}`, text), tool("shell", `{"cmd":"cat a.go","workdir":"/b"}`, text),
		}},

		"with work between": {spans: []span{read, tool("Edit", `{"file_path":"b.go"}`, "ok"), read}, want: again("Read")},
		"a server's tool":   {spans: twice("get_file_contents", `{"path":"a.go"}`), want: again("get_file_contents")},
		"an editor":         {spans: twice("editor", `{"command":"view","path":"a.go"}`), want: again("editor")},
		"a script":          {spans: twice("shell", `{"command":["bash","-lc","cd app && nl a.go | sed -n 1,99p"]}`), want: again("shell")},
		"an application's":  {spans: []span{read.foreign(), read.foreign()}, want: again("Read")},
		"described otherwise": {
			spans: []span{tool("Bash", `{"command":"cat a.go"}`, text), tool("Bash", `{"command":"cat a.go","description":"Look"}`, text)},
			want:  again("Bash"),
		},
	})
}

func TestDenials(t *testing.T) {
	denied := func(errorType, command, words string) span {
		return tool("Bash", fmt.Sprintf(`{"command":%q}`, command), "").with(attr.ToolResult, nil).
			with(attr.ErrorText, words).with(attr.ErrorType, errorType).with(attr.Tokens, 100)
	}
	byRule := func(command string) span {
		return denied(attr.NotPermitted, command, "Permission to use Bash with command "+command+" has been denied.")
	}
	byHook := func(words string) span { return denied(attr.NotPermitted, "make", words) }
	byUser := func(command string) span { return denied(attr.UserRefused, command, "No.") }

	check(t, map[string]example{
		"twice":            {spans: []span{byRule("a"), byRule("b")}},
		"other reasons":    {spans: []span{byHook("Use bun."), byHook("Not on main."), byHook("Sign first.")}},
		"in one response":  {spans: slices.Repeat([]span{byRule("a").with(attr.ResponseID, "m1")}, 3)},
		"other calls":      {spans: []span{byUser("a"), byUser("b"), byUser("c")}},
		"the tool's error": {spans: slices.Repeat([]span{denied(attr.ToolError, "a", "Permission denied")}, 3)},
		"other commands": {
			spans: []span{byRule("git push"), byRule("git push -f"), byRule("as")},
			want:  []string{"waste.denied 200: Bash met the same denial 3 times"},
		},
		"a response's tokens count once": {
			spans: []span{byRule("x"), byRule("y"), byRule("z").with(attr.ResponseID, "m3"), byRule("w").with(attr.ResponseID, "m3")},
			want:  []string{"waste.denied 200: Bash met the same denial 4 times"},
		},
		"by the user": {
			spans: slices.Repeat([]span{byUser("a")}, 3),
			want:  []string{"waste.denied 200: the user refused or stopped the same call of Bash 3 times"},
		},
	})
}
