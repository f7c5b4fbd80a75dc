package spans

import (
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"
)

// Str returns a string attribute, or "".
func Str(m pcommon.Map, key string) string {
	if v, ok := m.Get(key); ok {
		return v.Str()
	}
	return ""
}

// Int returns an integer attribute, or 0.
func Int(m pcommon.Map, key string) int64 {
	if v, ok := m.Get(key); ok {
		return v.Int()
	}
	return 0
}

// Float returns a floating-point attribute, or 0.
func Float(m pcommon.Map, key string) float64 {
	if v, ok := m.Get(key); ok {
		return v.Double()
	}
	return 0
}

// Bool returns a boolean attribute, or false.
func Bool(m pcommon.Map, key string) bool {
	v, ok := m.Get(key)
	return ok && v.Bool()
}

// Strings returns an attribute that is a list of strings, or nil.
func Strings(m pcommon.Map, key string) []string {
	list, ok := m.Get(key)
	if !ok || list.Type() != pcommon.ValueTypeSlice {
		return nil
	}

	var values []string
	for _, v := range list.Slice().All() {
		values = append(values, v.Str())
	}
	return values
}

// PutStr sets an attribute unless value is empty.
func PutStr(m pcommon.Map, key, value string) {
	if value != "" {
		m.PutStr(key, value)
	}
}

// PutTrue sets an attribute if value is true.
func PutTrue(m pcommon.Map, key string, value bool) {
	if value {
		m.PutBool(key, true)
	}
}

// PutStrings sets an attribute unless values is empty.
func PutStrings(m pcommon.Map, key string, values []string) {
	if len(values) == 0 {
		return
	}
	list := m.PutEmptySlice(key)
	for _, v := range values {
		list.AppendEmpty().SetStr(v)
	}
}

// Copy makes two spans agree on some attributes: each is copied, or removed from to if from lacks it.
func Copy(from, to ptrace.Span, keys ...string) {
	for _, key := range keys {
		if v, ok := from.Attributes().Get(key); ok {
			v.CopyTo(to.Attributes().PutEmpty(key))
		} else {
			to.Attributes().Remove(key)
		}
	}
}
