package transcript

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/mcpotel/mcpotel/internal/model/attr"
)

// Codex sets no flag on a failure. These are the sentences that it starts one with.
var codexFailures = []opening{
	{"patch rejected by user", attr.UserRefused},
	{"exec command rejected by user", attr.UserRefused},
	{"aborted", attr.UserRefused},
	{"patch rejected", attr.NotPermitted},
	{"exec command rejected", attr.NotPermitted},
	{"failed in sandbox", attr.ToolError},
	{"execution error", attr.ToolError},
	{"apply_patch verification failed", attr.ToolError},
	{"failed to parse function arguments", attr.ToolError},
	{"unsupported call", attr.ToolError},
	{"Script failed", attr.ToolError},
	{"Full-history forked agents inherit", attr.ToolError},
}

var headerStarts = []string{"Exit code:", "Command:", "Chunk ID:", "Wall time", "Process ", "Script "}

// readOutput finds the outcome in a call's output, and leaves out the parts of its header that differ on every run.
func readOutput(output string) *result {
	res := &result{text: output, errorType: errorTypeOf(output, codexFailures)}
	code := ""
	if strings.HasPrefix(output, "{") {
		if metadata := gjson.Get(output, "metadata"); metadata.Get("exit_code").Exists() {
			code, res.text = metadata.Get("exit_code").String(), gjson.Get(output, "output").String()
		}
	} else if slices.ContainsFunc(headerStarts, func(start string) bool { return strings.HasPrefix(output, start) }) {
		code = res.readHeader(output)
	}
	if code != "" && code != "0" {
		res.errorType, res.text = attr.ToolError, "Exit code "+code+"\n"+res.text
	}
	return res
}

// readHeader returns the exit code. It looks no further than the header, since the body can quote such lines.
func (res *result) readHeader(output string) (code string) {
	header, body, found := strings.Cut(output, "\nOutput:")
	if !found {
		if _, rest, _ := strings.Cut(output, "\n"); strings.HasPrefix(output, "Wall time") && strings.HasPrefix(rest, "aborted") {
			res.text, res.errorType = rest, attr.UserRefused
			return ""
		}
	} else {
		res.text = strings.TrimPrefix(body, "\n")
	}
	for line := range strings.SplitSeq(header, "\n") {
		for _, prefix := range []string{"Exit code:", "Process exited with code"} {
			if rest, ok := strings.CutPrefix(line, prefix); ok {
				code = strings.TrimSpace(rest)
			}
		}
		if strings.HasPrefix(line, "Process running") && found {
			res.text = "Process running\n" + res.text
		}
	}
	return code
}
