package mcp

import (
	"cmp"

	"github.com/tidwall/gjson"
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

// TaskID is the id of the task that a result is about, in either design, or "".
func TaskID(result gjson.Result) string {
	return cmp.Or(result.Get("taskId").Str, result.Get("task.taskId").Str)
}
