package scripted

import (
	"fmt"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"
)

var openAIResponses = api{
	pathSuffix:   "/v1/responses",
	userMessages: userInput,
	offersTools:  offersToolsOrCodeMode,
	respond:      streamResponse,
}

// userInput includes the messages of other agents, by which a subagent of Codex gets its task.
func userInput(request gjson.Result) (texts []string) {
	for _, item := range request.Get("input").Array() {
		if item.Get("role").Str == "user" || item.Get("type").Str == "agent_message" {
			texts = append(texts, item.Get("content").Raw)
		}
	}
	return texts
}

func offersToolsOrCodeMode(request gjson.Result) bool {
	return listsTools(request) || request.Get(`input.#(type=="additional_tools")`).Exists()
}

func streamResponse(w http.ResponseWriter, _ gjson.Result, s Served) {
	id := s.id("resp", 0)
	events := []object{{"type": "response.created", "response": object{"id": id}}}
	for _, item := range outputItems(s) {
		events = append(events, object{"type": "response.output_item.done", "item": item})
	}

	usage := object{
		"input_tokens":         s.Tokens.prompt(),
		"input_tokens_details": object{"cached_tokens": s.Tokens.CacheRead},
		"output_tokens":        s.Tokens.Output,
		"total_tokens":         s.Tokens.total(),
	}
	events = append(events, object{"type": "response.completed", "response": object{"id": id, "usage": usage}})
	stream(w, events...)
}

func outputItems(s Served) (items []object) {
	if len(s.Calls) == 0 {
		content := []object{{"type": "output_text", "text": ClosingText}}
		return []object{{"type": "message", "id": s.id("msg", 0), "role": "assistant", "content": content}}
	}

	var script strings.Builder
	for i, call := range s.Calls {
		if call.InScript {
			fmt.Fprintf(&script, "text(await tools.%s(%s));\n", call.Name, encode(call.Arguments))
			continue
		}
		items = append(items, functionCall(s, i))
	}
	if script.Len() > 0 {
		items = append(items, object{
			"type":      "custom_tool_call",
			"id":        s.id("ctc", 0),
			"call_id":   s.id("call", len(s.Calls)),
			"namespace": "functions",
			"name":      "exec",
			"input":     script.String(),
		})
	}
	return items
}

func functionCall(s Served, index int) object {
	call := s.Calls[index]
	item := object{
		"type":      "function_call",
		"id":        s.id("fc", index),
		"call_id":   s.id("call", index),
		"name":      call.Name,
		"arguments": encode(call.Arguments),
	}
	if call.Namespace != "" {
		item["namespace"] = call.Namespace
	}
	return item
}
