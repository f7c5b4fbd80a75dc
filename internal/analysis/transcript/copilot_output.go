package transcript

// Copilot CLI calls a command a success whatever its exit code, and ends its output with a note:
//
//	no rule
//	<shellId: 7 completed with exit code 2>
//
// The shell's id grows with each command, which would hide a loop. So the result is "Exit code 2\nno rule".

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/mcpotel/mcpotel/internal/model/attr"
)

// copilotShellTools run a command, or go on with one.
var copilotShellTools = []string{"bash", "read_bash", "write_bash", "powershell", "read_powershell", "write_powershell"}

// copilotFailures are for the versions that give a failure no code.
var copilotFailures = []failurePrefix{
	{prefix: "The user rejected this tool call", errorType: attr.UserRefused},
	{prefix: "Denied by preToolUse hook", errorType: attr.NotPermitted},
	{prefix: "Permission to run this tool was denied", errorType: attr.NotPermitted},
}

var (
	copilotExitNote = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^<.*(?:completed|exited) with exit code (-?\d+)>$`)
	})
	copilotShellID = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(` with (?:shellId|id): [\w-]+`)
	})
)

// copilotResult reads the data of a tool.execution_complete. c is nil if the call is not known.
func copilotResult(c *toolCall, data gjson.Result) *result {
	if c == nil {
		return &result{text: strings.Clone(cmp.Or(data.Get("result.content").Str, data.Get("error.message").Str))}
	}
	if success := data.Get("success"); success.Exists() && !success.Bool() {
		return copilotFailure(c, data)
	}

	output := withoutHookGuidance(data.Get("result.content").Str)
	if c.server == "" && slices.Contains(copilotShellTools, c.tool) {
		return copilotShellResult(output, data.Get("shellExecution.exitCode").String())
	}
	return &result{text: output}
}

func copilotFailure(c *toolCall, data gjson.Result) *result {
	message := withoutHookGuidance(cmp.Or(data.Get("error.message").Str, data.Get("result.content").Str))
	if answer, fromServer := strings.CutPrefix(message, "MCP server '"+c.server+"': "); fromServer {
		return &result{text: answer, errorType: attr.ToolError}
	}

	res := &result{text: message, errorType: errorTypeOf(message, copilotFailures)}
	switch code := data.Get("error.code").Str; {
	case c.failure != nil || c.interrupted || code == "rejected":
		res.errorType = attr.UserRefused
	case code == "denied":
		res.errorType = cmp.Or(res.errorType, attr.NotPermitted)
	default:
		res.errorType = cmp.Or(res.errorType, attr.ToolError)
	}
	return res
}

// withoutHookGuidance cuts off the paragraph in which hooks have added their words to a result.
func withoutHookGuidance(output string) string {
	guidance := strings.LastIndex(output, "Additional guidance from postToolUse")
	if guidance < 0 {
		return output
	}
	paragraph := strings.LastIndexByte(output[:guidance], '\n') + 1
	if !strings.HasPrefix(output[paragraph:], `Tool "`) {
		return output
	}
	return strings.TrimSuffix(output[:paragraph], "\n\n")
}

// copilotShellResult reads a command's output. exitCode is "" if only the note at its end may have that.
func copilotShellResult(output, exitCode string) *result {
	lastLine := strings.LastIndexByte(output, '\n') + 1
	body := output[:lastLine]
	note := output[lastLine:]

	if exit := copilotExitNote().FindStringSubmatch(note); exit != nil {
		output = strings.TrimSuffix(body, "\n")
		exitCode = cmp.Or(exitCode, exit[1])
	} else if strings.HasPrefix(note, "<command ") {
		output = body + copilotShellID().ReplaceAllString(note, "")
	}

	if exitCode != "" && exitCode != "0" {
		return failedCommand(exitCode, output)
	}
	return &result{text: output}
}
