package mcp

import (
	"github.com/tidwall/gjson"
)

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
