package jsonvalue

import (
	"strconv"
	"strings"
)

// Path leads into a value. Each step is the name of a member, the index of an element, or * for all of them.
type Path []string

// ParsePath reads a.b.0, a.*.c, or the same as a JSONPath: $.a.b[0].
// roots are names that a user may put first for the value itself, as in result.a. They are left out.
func ParsePath(s string, roots ...string) Path {
	path := strings.FieldsFunc(s, func(r rune) bool { return r == '.' || r == '[' || r == ']' })
	for _, root := range append([]string{"$"}, roots...) {
		if len(path) > 1 && path[0] == root {
			path = path[1:]
		}
	}
	return path
}

// Remove takes what the path leads to out of a decoded value.
// An element becomes null, so that the others keep their indexes.
func (p Path) Remove(v any) {
	if len(p) == 0 {
		return
	}
	rest := p[1:]

	switch v := v.(type) {
	case object:
		for name, member := range v {
			if !p.startsWith(name) {
				continue
			}
			if len(rest) == 0 {
				delete(v, name)
			} else {
				rest.Remove(member)
			}
		}
	case []any:
		for i := range v {
			if !p.startsWith(strconv.Itoa(i)) {
				continue
			}
			if len(rest) == 0 {
				v[i] = nil
			} else {
				rest.Remove(v[i])
			}
		}
	}
}

func (p Path) startsWith(step string) bool { return p[0] == "*" || p[0] == step }
