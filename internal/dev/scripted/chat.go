package scripted

import (
	"fmt"
	"net/http"

	"github.com/tidwall/gjson"
)

var chatCompletions = api{
	pathSuffix:   "/v1/chat/completions",
	userMessages: userContents,
	offersTools:  listsTools,
	respond:      streamCompletion,
}

func streamCompletion(w http.ResponseWriter, request gjson.Result, s Served) {
	chunk := func(choice object) object {
		choice["index"] = 0
		return object{
			"id":      s.id("chatcmpl", 0),
			"object":  "chat.completion.chunk",
			"created": s.Number,
			"model":   request.Get("model").Str,
			"choices": []object{choice},
		}
	}

	delta, finishReason := completionDelta(s)
	last := chunk(object{"delta": object{}, "finish_reason": finishReason})
	last["usage"] = object{
		"prompt_tokens":         s.Tokens.prompt(),
		"prompt_tokens_details": object{"cached_tokens": s.Tokens.CacheRead},
		"completion_tokens":     s.Tokens.Output,
		"total_tokens":          s.Tokens.total(),
	}

	stream(w, chunk(object{"delta": delta}), last)
	fmt.Fprint(w, "data: [DONE]\n\n")
}

func completionDelta(s Served) (delta object, finishReason string) {
	if len(s.Calls) == 0 {
		return object{"role": "assistant", "content": ClosingText}, "stop"
	}

	var calls []object
	for i, call := range s.Calls {
		function := object{"name": call.Name, "arguments": encode(call.Arguments)}
		calls = append(calls, object{"index": i, "id": s.id("call", i), "type": "function", "function": function})
	}
	return object{"role": "assistant", "tool_calls": calls}, "tool_calls"
}
