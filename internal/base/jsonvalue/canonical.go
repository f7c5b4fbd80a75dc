package jsonvalue

import (
	"encoding/json"
	"math"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// A number past either of these bounds keeps its spelling. From 1e21 on, JavaScript too writes an exponent.
const (
	maxNumberLength    = 100
	maxNumberMagnitude = 1e21
)

// Canonical decodes a parsed value, with one spelling for each number.
// Equal values give results that are deeply equal, and that encode to the same JSON.
func Canonical(v gjson.Result) any {
	switch {
	case v.IsObject():
		members := object{}
		for name, value := range v.All() {
			members[name.Str] = Canonical(value)
		}
		return members
	case v.IsArray():
		elements := []any{}
		for value := range v.Values() {
			elements = append(elements, Canonical(value))
		}
		return elements
	case v.Type == gjson.Number:
		return json.Number(canonicalNumber(v))
	default:
		return v.Value()
	}
}

// canonicalNumber spells 1.0 and 1e0 as 1. An integer stays as it is, because a float64 could lose its last digits.
func canonicalNumber(v gjson.Result) string {
	isFloat := strings.ContainsAny(v.Raw, ".eE")
	if isFloat && len(v.Raw) < maxNumberLength && math.Abs(v.Num) < maxNumberMagnitude {
		return strconv.FormatFloat(v.Num, 'f', -1, 64)
	}
	return v.Raw
}
