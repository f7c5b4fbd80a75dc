package client

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/mcpotel/mcpotel/internal/base/jsonvalue"
	"github.com/mcpotel/mcpotel/internal/wire/jsonrpc"
	"github.com/mcpotel/mcpotel/internal/wire/mcp"
)

// textParams are the schemas of the protocol's own params that are text, even where they look like numbers.
const textParams = `{
	"cursor": {"type": "string"},
	"name":   {"type": "string"},
	"taskId": {"type": "string"},
	"uri":    {"type": "string"}
}`

// Words are a request as it is typed: raw JSON-RPC, or a method with its target and its values, as in
//
//	tools/call search text=soup limit=5 tags:=["quick"]
type Words struct {
	// Raw is the whole message, if that was given. The rest is then empty.
	Raw    string
	Method string

	// target is the tool, prompt, URI, task or log level, or "".
	target string
	values pairList
}

// targetParam is the param that the word after a method stands for, or "" if the method has none.
func targetParam(method string) string {
	switch method {
	case mcp.CallTool, mcp.GetPrompt:
		return "name"
	case mcp.ReadResource, "resources/subscribe", "resources/unsubscribe":
		return "uri"
	case mcp.TaskGet, mcp.TaskResult, mcp.TaskCancel:
		return "taskId"
	case "logging/setLevel":
		return "level"
	default:
		return ""
	}
}

// CheckRaw refuses what no server could take for a message.
func CheckRaw(raw string) error {
	if !gjson.Valid(raw) {
		return errors.New("this is not valid JSON")
	}
	if len(jsonrpc.ReadJSON(raw).Messages) == 0 {
		return errors.New(`this is no JSON-RPC message, such as {"jsonrpc":"2.0","id":1,"method":"tools/list"}`)
	}
	return nil
}

// ReadWords reads a request from at least one word.
func ReadWords(words []string) (*Words, error) {
	first := strings.TrimSpace(words[0])
	if strings.HasPrefix(first, "{") || strings.HasPrefix(first, "[") {
		if len(words) > 1 {
			return nil, errors.New("raw JSON-RPC is one argument, in quotes; give several messages on standard input")
		}
		return &Words{Raw: first}, CheckRaw(first)
	}

	w := &Words{Method: words[0]}
	rest := words[1:]
	param := targetParam(w.Method)
	if param != "" && len(rest) > 0 && !isValueWord(rest[0]) {
		w.target = rest[0]
		rest = rest[1:]
	}
	for _, word := range rest {
		if err := w.values.add(word); err != nil {
			return nil, err
		}
	}

	if param != "" && w.target == "" && !w.values.has(param) {
		return nil, fmt.Errorf("%s needs its %s: mcpotel call %[1]s %[3]s …", w.Method, param, strings.ToUpper(param))
	}
	return w, nil
}

// isValueWord tells NAME=VALUE and JSON objects from a target. A URI may have an equals sign, but only after its scheme.
func isValueWord(word string) bool {
	return regexp.MustCompile(`^(\s*\{|[\w.-]+:?=)`).MatchString(word)
}

// Params writes the request's params as JSON, or returns "" if it has none.
// tools is called only if a tool's schema is needed to tell a value's type.
func (w *Words) Params(tools func() map[string]gjson.Result) string {
	if w.target == "" && len(w.values) == 0 {
		return ""
	}
	if w.target == "" {
		return w.values.object(gjson.Parse(textParams))
	}

	params := pairList{{name: targetParam(w.Method), value: w.target}}
	switch w.Method {
	case mcp.GetPrompt:
		params = append(params, jsonPair("arguments", w.promptArguments()))
	case mcp.CallTool:
		params = append(params, jsonPair("arguments", w.toolArguments(tools)))
	default:
		params = append(params, w.values...)
	}
	return params.object(gjson.Parse(textParams))
}

// promptArguments are text, unless they were typed as JSON.
func (w *Words) promptArguments() string {
	var arguments pairList
	for _, p := range w.values {
		if !p.isJSON {
			p = jsonPair(p.name, jsonvalue.Spell(p.value))
		}
		arguments = append(arguments, p)
	}
	return arguments.object(gjson.Result{})
}

func (w *Words) toolArguments(tools func() map[string]gjson.Result) string {
	var properties gjson.Result
	if slices.ContainsFunc(w.values, pair.isAmbiguous) {
		properties = tools()[w.target].Get("inputSchema.properties")
	}
	return w.values.object(properties)
}
