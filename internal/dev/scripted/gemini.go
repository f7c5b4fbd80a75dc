package scripted

import (
	"net/http"

	"github.com/tidwall/gjson"
)

var geminiContent = api{
	pathSuffix:   ":streamGenerateContent",
	userMessages: userParts,
	offersTools:  listsTools,
	respond:      streamCandidate,
}

func userParts(request gjson.Result) []string {
	return textsOf(request.Get(`contents.#(role=="user")#.parts`))
}

func streamCandidate(w http.ResponseWriter, _ gjson.Result, s Served) {
	var parts []object
	for _, call := range s.Calls {
		parts = append(parts, object{"functionCall": object{"name": call.Name, "args": call.Arguments}})
	}
	if len(parts) == 0 {
		parts = []object{{"text": ClosingText}}
	}

	stream(w, object{
		"responseId": s.id("response", 0),
		"candidates": []object{{"content": object{"role": "model", "parts": parts}, "finishReason": "STOP"}},
		"usageMetadata": object{
			"promptTokenCount":        s.Tokens.prompt(),
			"cachedContentTokenCount": s.Tokens.CacheRead,
			"candidatesTokenCount":    s.Tokens.Output,
			"totalTokenCount":         s.Tokens.total(),
		},
	})
}
