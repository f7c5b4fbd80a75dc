package mcp

import (
	"slices"
)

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

// IsHandshake reports whether method is how the two sides introduce themselves.
func IsHandshake(method string) bool {
	return method == Initialize || method == Initialized || method == Discover
}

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

// IsCacheable reports whether, from 2026-07-28, a method's result has cache hints.
func IsCacheable(method string) bool {
	return slices.Contains([]string{Discover, ListTools, "prompts/list", "resources/list", "resources/templates/list", ReadResource}, method)
}
