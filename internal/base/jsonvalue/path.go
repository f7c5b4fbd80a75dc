package jsonvalue

import (
	"strconv"
	"strings"
)

// Path is steps into a value. A step of * is every member or element.
type Path []string

// ParsePath reads a.b.0, a.*.c, or the same as a JSONPath, leaving out a start that only names the root.
func ParsePath(s string, roots ...string) Path {
	path := strings.FieldsFunc(s, func(r rune) bool { return r == '.' || r == '[' || r == ']' })
	for _, root := range append([]string{"$"}, roots...) {
		if len(path) > 1 && path[0] == root {
			path = path[1:]
		}
	}
	return path
}

// Remove takes what the path leads to out of v. An element becomes null, so that the rest keep their places.
func (p Path) Remove(v any) {
	if len(p) == 0 {
		return
	}
	switch v := v.(type) {
	case object:
		for name, member := range v {
			if p[0] != "*" && p[0] != name {
				continue
			}
			if p[1:].Remove(member); len(p) == 1 {
				delete(v, name)
			}
		}
	case []any:
		for i, element := range v {
			if p[0] != "*" && p[0] != strconv.Itoa(i) {
				continue
			}
			if p[1:].Remove(element); len(p) == 1 {
				v[i] = nil
			}
		}
	}
}
