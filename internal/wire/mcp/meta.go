package mcp

// reservedPrefix starts the keys that the protocol reserves. Its dot is escaped, because the keys are gjson paths.
const reservedPrefix = `io\.modelcontextprotocol/`

// The gjson paths of reserved keys in _meta.
const (
	MetaProtocolVersion    = reservedPrefix + "protocolVersion"
	MetaClientInfo         = reservedPrefix + "clientInfo"
	MetaClientCapabilities = reservedPrefix + "clientCapabilities"
	MetaServerInfo         = reservedPrefix + "serverInfo"
	MetaLogLevel           = reservedPrefix + "logLevel"
	MetaSubscriptionID     = reservedPrefix + "subscriptionId"
	MetaRelatedTask        = reservedPrefix + "related-task"
)

// TasksExtension is the gjson path of the tasks extension, within the "extensions" of a peer's capabilities.
const TasksExtension = reservedPrefix + "tasks"
