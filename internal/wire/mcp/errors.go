package mcp

import (
	"github.com/tidwall/gjson"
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

// IsToolError reports whether a tool's result says that it failed.
func IsToolError(result gjson.Result) bool { return result.Get("isError").Type == gjson.True }

// IsRefusal reports whether an HTTP status turns a client away for who it is.
func IsRefusal[N int | int64](status N) bool { return status == 401 || status == 403 }
