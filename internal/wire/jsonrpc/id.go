package jsonrpc

import (
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// ID is a request id or a progress token, as its JSON text. The zero ID is absent or null.
type ID string

// IDOf reads an ID. Escapes in a string are normalised, since they do not change it.
func IDOf(v gjson.Result) ID {
	switch v.Type {
	case gjson.Null:
		return ""
	case gjson.String:
		return ID(`"` + v.Str + `"`)
	default:
		return ID(strings.Clone(v.Raw))
	}
}

// Text is the id without the quotes of a string.
func (id ID) Text() string {
	if strings.HasPrefix(string(id), `"`) {
		return string(id[1 : len(id)-1])
	}
	return string(id)
}

// Loose is equal for ids that a careless peer confuses, such as 7, 7.0 and "7".
func (id ID) Loose() string {
	text := id.Text()
	if len(text) < 15 && strings.Trim(text, "0123456789") == "" {
		return text
	}
	if n, err := strconv.ParseFloat(text, 64); err == nil {
		return strconv.FormatFloat(n, 'f', -1, 64)
	}
	return text
}

// Type names the id's JSON type, with its article.
func (id ID) Type() string {
	switch {
	case strings.HasPrefix(string(id), `"`):
		return "a string"
	case strings.ContainsAny(string(id), ".eE"):
		return "a float"
	default:
		return "an integer"
	}
}
