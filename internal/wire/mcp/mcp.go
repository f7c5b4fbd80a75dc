// Package mcp names the parts of the protocol that analysis depends on.
package mcp

import (
	"cmp"
	"slices"

	"github.com/tidwall/gjson"
)

// The revisions of the protocol. They sort as text.
const (
	Rev2411 = "2024-11-05"
	Rev2503 = "2025-03-26"
	Rev2506 = "2025-06-18"
	Rev2511 = "2025-11-25"
	// Modern is the first without a handshake.
	Modern = "2026-07-28"
)

// IsRevision reports whether a version is one of those above.
func IsRevision(version string) bool {
	return version == Modern || version == Rev2511 || version == Rev2506 || version == Rev2503 || version == Rev2411
}

// Methods.
const (
	Initialize   = "initialize"
	Discover     = "server/discover"
	Ping         = "ping"
	Listen       = "subscriptions/listen"
	ListTools    = "tools/list"
	CallTool     = "tools/call"
	GetPrompt    = "prompts/get"
	ReadResource = "resources/read"
	Elicit       = "elicitation/create"
	Sample       = "sampling/createMessage"
	ListRoots    = "roots/list"
	TaskResult   = "tasks/result"
	TaskGet      = "tasks/get"
	TaskUpdate   = "tasks/update"
	TaskCancel   = "tasks/cancel"

	Initialized         = "notifications/initialized"
	ElicitationComplete = "notifications/elicitation/complete"
	TaskStatus          = "notifications/tasks/status"
	TaskNews            = "notifications/tasks"
	Cancelled           = "notifications/cancelled"
	Log                 = "notifications/message"
	ToolsChanged        = "notifications/tools/list_changed"
	Subscribed          = "notifications/subscriptions/acknowledged"
	Progress            = "notifications/progress"
)

// Error codes that analysis treats apart.
const (
	CodeUnknownMethod       = "-32601"
	CodeHeaderMismatch      = "-32020"
	CodeMissingCapability   = "-32021"
	CodeInvalidParams       = "-32602"
	CodeUnsupportedVersion  = "-32022"
	CodeElicitationRequired = "-32042"
)

// Paths of reserved keys in _meta, escaped for gjson.
const (
	metaPrefix             = `io\.modelcontextprotocol/`
	MetaProtocolVersion    = metaPrefix + "protocolVersion"
	MetaClientInfo         = metaPrefix + "clientInfo"
	MetaClientCapabilities = metaPrefix + "clientCapabilities"
	MetaServerInfo         = metaPrefix + "serverInfo"
	MetaLogLevel           = metaPrefix + "logLevel"
	MetaSubscriptionID     = metaPrefix + "subscriptionId"
	// TasksExtension is a key of a capability's extensions.
	TasksExtension  = metaPrefix + "tasks"
	MetaRelatedTask = metaPrefix + "related-task"
)

// IsWork reports whether method does something for the agent, as against connecting, listing and upkeep.
func IsWork(method string) bool {
	return method == CallTool || method == GetPrompt || method == ReadResource
}

// IsQuestion reports whether method is a server's way to ask the client for something.
func IsQuestion(method string) bool {
	return method == Elicit || method == Sample || method == ListRoots
}

// HasResourceURI reports whether params.uri names a resource.
func HasResourceURI(method string) bool {
	switch method {
	case ReadResource, "resources/subscribe", "resources/unsubscribe", "notifications/resources/updated":
		return true
	}
	return false
}

// IsToolError reports whether a tool's result says that it failed.
func IsToolError(result gjson.Result) bool { return result.Get("isError").Type == gjson.True }

// IsRefusal reports whether an HTTP status turns a client away for who it is.
func IsRefusal[N int | int64](status N) bool { return status == 401 || status == 403 }

// IsHandshake reports whether method is how the two sides introduce themselves.
func IsHandshake(method string) bool {
	return method == Initialize || method == Initialized || method == Discover
}

// TaskID is the id of the task that a result is about, in either design, or "".
func TaskID(result gjson.Result) string {
	return cmp.Or(result.Get("taskId").Str, result.Get("task.taskId").Str)
}

// IsCacheable reports whether, from 2026-07-28, a method's result has cache hints.
func IsCacheable(method string) bool {
	return slices.Contains([]string{Discover, ListTools, "prompts/list", "resources/list", "resources/templates/list", ReadResource}, method)
}

var filters = map[string]string{
	ToolsChanged: "toolsListChanged", "notifications/prompts/list_changed": "promptsListChanged", TaskNews: "taskIds",
	"notifications/resources/list_changed": "resourcesListChanged", "notifications/resources/updated": "resourceSubscriptions",
}

// FilterOf is the member of a subscription that asks for a notification, or "".
func FilterOf(method string) string { return filters[method] }

// Asks reports whether the params of a subscription turn that member on.
func Asks(params gjson.Result, filter string) bool {
	asked := params.Get("notifications." + gjson.Escape(filter))
	return asked.Type == gjson.True || asked.Get("0").Exists()
}
