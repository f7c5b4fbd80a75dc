package scripted

import (
	"net/http"

	"github.com/tidwall/gjson"
)

var anthropicMessages = api{
	pathSuffix:   "/v1/messages",
	userMessages: userContents,
	offersTools:  listsTools,
	writesCache:  true,
	respond:      streamMessage,
}

func streamMessage(w http.ResponseWriter, request gjson.Result, s Served) {
	events := []object{{"type": "message_start", "message": object{
		"id":      s.id("msg", 0),
		"type":    "message",
		"role":    "assistant",
		"model":   request.Get("model").Str,
		"content": []object{},
		"usage": object{
			"input_tokens":                s.Tokens.Input,
			"cache_read_input_tokens":     s.Tokens.CacheRead,
			"cache_creation_input_tokens": s.Tokens.CacheWrite,
			"output_tokens":               0,
		},
	}}}

	for i, call := range s.Calls {
		start := object{"type": "tool_use", "id": s.id("toolu", i), "name": call.Name, "input": object{}}
		delta := object{"type": "input_json_delta", "partial_json": encode(call.Arguments)}
		events = append(events, contentBlock(i, start, delta)...)
	}
	stopReason := "tool_use"
	if len(s.Calls) == 0 {
		stopReason = "end_turn"
		start := object{"type": "text", "text": ""}
		delta := object{"type": "text_delta", "text": ClosingText}
		events = append(events, contentBlock(0, start, delta)...)
	}

	events = append(events,
		object{"type": "message_delta", "delta": object{"stop_reason": stopReason}, "usage": object{"output_tokens": s.Tokens.Output}},
		object{"type": "message_stop"},
	)
	stream(w, events...)
}

func contentBlock(index int, start, delta object) []object {
	return []object{
		{"type": "content_block_start", "index": index, "content_block": start},
		{"type": "content_block_delta", "index": index, "delta": delta},
		{"type": "content_block_stop", "index": index},
	}
}
