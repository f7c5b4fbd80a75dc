package jsonvalue

import (
	"github.com/cespare/xxhash/v2"
	"github.com/tidwall/gjson"
)

// Hash is equal for the values that Value makes equal, without building them. An absent one hashes as an empty object.
func Hash(v gjson.Result) uint64 { return hash(v, 0) }

func hash(v gjson.Result, depth int) uint64 {
	const prime = 0x9e3779b97f4a7c15
	mix := func(a, b uint64) uint64 { h := (a*prime + b) * prime; return h ^ h>>29 }
	var h uint64
	switch {
	case !v.Exists():
	case depth == 32: // each level reads all below it again
		h = xxhash.Sum64String(v.Raw)
	case v.IsObject():
		for key, value := range v.All() {
			h += mix(xxhash.Sum64String(key.Str), hash(value, depth+1))
		}
	case v.IsArray():
		h = 1
		for value := range v.Values() {
			h = mix(h, hash(value, depth+1))
		}
	case v.Type == gjson.String:
		h = mix(2, xxhash.Sum64String(v.Str))
	case v.Type == gjson.Number:
		h = xxhash.Sum64String(number(v))
	default:
		h = xxhash.Sum64String(v.Raw)
	}
	return h
}
