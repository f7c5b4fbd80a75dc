package mcplintprocessor

import (
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/mcpotel/mcpotel/internal/base/ids"
	"github.com/mcpotel/mcpotel/internal/base/secret"
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/finding"
	"github.com/mcpotel/mcpotel/internal/wire/mcp"
)

var (
	ruleTaskUnasked = finding.Define(finding.Rule{
		ID:       "spec.task_unasked",
		Severity: finding.Warn,
		Since:    mcp.Modern,
		Doc:      "A task answers something other than a `tools/call` that declares the tasks extension.",
	})
	ruleTaskStatus = finding.Define(finding.Rule{
		ID:       "spec.task_status",
		Severity: finding.Warn,
		Since:    mcp.Rev2511,
		Until:    mcp.Rev2511,
		Doc:      "A task does not start as `working`, or leaves a final status.",
	})
	ruleTaskSupport = finding.Define(finding.Rule{
		ID:       "spec.task_support",
		Severity: finding.Warn,
		Since:    mcp.Rev2511,
		Until:    mcp.Rev2511,
		Doc:      "A tool was called as a task, or without one, against its `execution.taskSupport`.",
	})
)

type tasks struct {
	// finished holds how each task ended, by the digest of its id.
	finished map[string]ending
}

type ending struct {
	status string
	at     time.Time
}

func (c *call) checkTasks() {
	if c.resultType.Str == "task" && c.request.Raw != "" &&
		(c.method != mcp.CallTool || !c.meta.Get(mcp.MetaClientCapabilities+".extensions."+mcp.TasksExtension).Exists()) {
		c.say(ruleTaskUnasked, "the server answered %s with a task; only a tools/call that declares io.modelcontextprotocol/tasks can take one", c.name())
	}
	if c.revision != mcp.Rev2511 {
		return
	}
	switch {
	case c.str(attr.Outcome) == attr.TaskCreated:
		if status := c.result("task.status"); status.Str != "working" {
			c.say(ruleTaskStatus, `the task for %s began with the status %s; it must begin as "working"`, c.name(), shown(status))
		}
	case c.method == mcp.TaskStatus:
		c.noteStatus(c.request.Params)
	case c.method == mcp.TaskGet || c.method == mcp.TaskCancel:
		c.noteStatus(c.response.Result)
	}
	if t := c.definition(); t != nil && c.request.Raw != "" && c.ofServer.Get("tasks.requests.tools.call").Exists() {
		asked := strings.Contains(c.request.Raw, `"task"`) && c.param("task").IsObject()
		if (asked && t.taskSupport == "forbidden" || !asked && t.taskSupport == "required") && c.sawAll(ruleTaskSupport) {
			c.report(fault{rule: ruleTaskSupport, tool: c.tool}, "the client called %s against its taskSupport, which is %q", c.tool, t.taskSupport)
		}
	}
}

func (c *call) noteStatus(task gjson.Result) {
	id, status := task.Get("taskId").Str, task.Get("status")
	if id == "" || id == secret.Mask || status.Type != gjson.String {
		return
	}
	key := ids.Short(id)
	switch before, over := c.finished[key]; {
	// A poll that was on its way may bring older news.
	case over && before.status != status.Str && (c.isRequest && c.start().After(before.at) || c.start().Sub(before.at) > grace):
		c.say(ruleTaskStatus, "a task that was %s became %s; a final status cannot change", before.status, shown(status))
	case !over && (status.Str == "completed" || status.Str == "failed" || status.Str == "cancelled"):
		remember(&c.finished, key, ending{strings.Clone(status.Str), c.end()})
	}
}
