package transcript

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"
)

// textOf joins content that is a string or a list of blocks. An image leaves only what tells it from another.
func textOf(content gjson.Result) string {
	if !content.IsArray() {
		return content.String()
	}
	var parts []string
	for _, block := range content.All() {
		switch text := block.Get("text"); {
		case text.Type == gjson.String:
			parts = append(parts, text.Str)
		case len(block.Raw) > 1024:
			parts = append(parts, fmt.Sprintf("[%s %d]", cmp.Or(block.Get("type").Str, "content"), keyOf(block.Raw)))
		default:
			parts = append(parts, block.String())
		}
	}
	return strings.Join(parts, "\n")
}

// opening is how a kind of failure starts.
type opening struct{ words, errorType string }

func errorTypeOf(text string, openings []opening) string {
	for _, o := range openings {
		if strings.HasPrefix(text, o.words) {
			return o.errorType
		}
	}
	return ""
}
