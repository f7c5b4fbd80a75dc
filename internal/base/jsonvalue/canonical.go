package jsonvalue

import (
	"encoding/json"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// Canonical drops the order of members and the spelling of numbers, but no digit of a large integer.
func Canonical(v gjson.Result) any {
	switch {
	case v.IsObject():
		members := map[string]any{}
		for key, value := range v.All() {
			members[key.Str] = Canonical(value)
		}
		return members
	case v.IsArray():
		elements := []any{}
		for value := range v.Values() {
			elements = append(elements, Canonical(value))
		}
		return elements
	case v.Type == gjson.Number:
		return json.Number(number(v))
	default:
		return v.Value()
	}
}

func number(v gjson.Result) string {
	if strings.ContainsAny(v.Raw, ".eE") && len(v.Raw) < 100 && v.Num > -1e21 && v.Num < 1e21 {
		return strconv.FormatFloat(v.Num, 'f', -1, 64)
	}
	return v.Raw
}
