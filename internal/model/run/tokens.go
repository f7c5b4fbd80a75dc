package run

import (
	"go.opentelemetry.io/collector/pdata/pcommon"

	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/call"
	"github.com/mcpotel/mcpotel/internal/model/spans"
)

// Tokens are what a model spent. The four do not overlap.
type Tokens struct {
	Input      int64 `json:"input"`
	Output     int64 `json:"output"`
	CacheRead  int64 `json:"cache_read"`
	CacheWrite int64 `json:"cache_write"`
}

// Total is all four together.
func (t Tokens) Total() int64 { return t.Input + t.Output + t.CacheRead + t.CacheWrite }

// Plus adds each kind.
func (t Tokens) Plus(o Tokens) Tokens {
	return Tokens{t.Input + o.Input, t.Output + o.Output, t.CacheRead + o.CacheRead, t.CacheWrite + o.CacheWrite}
}

// Minus subtracts each kind.
func (t Tokens) Minus(o Tokens) Tokens {
	return t.Plus(Tokens{-o.Input, -o.Output, -o.CacheRead, -o.CacheWrite})
}

// Put writes the attributes of the conventions, in which input includes what was cached.
func (t Tokens) Put(m pcommon.Map) {
	m.PutInt(attr.InputTokens, t.Input+t.CacheRead+t.CacheWrite)
	m.PutInt(attr.OutputTokens, t.Output)
	m.PutInt(attr.CacheReadTokens, t.CacheRead)
	m.PutInt(attr.CacheWriteTokens, t.CacheWrite)
}

// AddTokens adds what a span spent to sum, which stays nil until tokens are known to be counted.
func AddTokens(sum *Tokens, c call.Span) *Tokens {
	m := c.Attributes()
	if _, spent := m.Get(attr.InputTokens); !spent && !spans.Bool(m, attr.Metered) {
		return sum
	}
	read, write := spans.Int(m, attr.CacheReadTokens), spans.Int(m, attr.CacheWriteTokens)
	more := Tokens{spans.Int(m, attr.InputTokens) - read - write, spans.Int(m, attr.OutputTokens), read, write}
	if sum != nil {
		more = more.Plus(*sum)
	}
	return &more
}
