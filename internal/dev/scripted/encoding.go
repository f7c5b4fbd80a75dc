package scripted

import (
	"encoding/json"
	"fmt"
	"net/http"

	"github.com/tidwall/gjson"
)

type object = map[string]any

func encode(value any) string {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err) // the script is wrong
	}
	return string(data)
}

// stream sends server-sent events. One that has a type is named after it.
func stream(w http.ResponseWriter, events ...object) {
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range events {
		if name, isNamed := event["type"]; isNamed {
			fmt.Fprintf(w, "event: %s\n", name)
		}
		fmt.Fprintf(w, "data: %s\n\n", encode(event))
	}
}

// textsOf reads the contents of messages, each of which is a string or a list of parts.
func textsOf(contents gjson.Result) (texts []string) {
	for _, content := range contents.Array() {
		if content.Type == gjson.String {
			texts = append(texts, content.Str)
			continue
		}
		for _, text := range content.Get("#.text").Array() {
			texts = append(texts, text.Str)
		}
	}
	return texts
}

// userContents reads the user's messages as Anthropic and chat completions both list them.
func userContents(request gjson.Result) []string {
	return textsOf(request.Get(`messages.#(role=="user")#.content`))
}

func listsTools(request gjson.Result) bool {
	return request.Get("tools.0").Exists()
}
