package hosts

import (
	"bytes"
	"cmp"
	"regexp"
	"strings"

	"github.com/tailscale/hujson"
)

// parseJSON reads JSON, with the comments and trailing commas that editors allow.
func parseJSON(data []byte) (*node, error) {
	root, err := hujson.Parse(endingInNewline(data))
	if err != nil {
		return nil, explainJSONError(err)
	}
	return nodeOfJSON(&root), nil
}

// endingInNewline is a copy of data for hujson, which takes a comment on the last line only if that line ends.
func endingInNewline(data []byte) []byte {
	if bytes.Contains(data[bytes.LastIndexByte(data, '\n')+1:], []byte("//")) {
		return append(bytes.Clone(data), '\n')
	}
	return bytes.Clone(data)
}

// explainJSONError takes the line out of hujson's message, and drops the text that it quotes, which may be a secret.
func explainJSONError(err error) error {
	parts := regexp.MustCompile(`line (\d+), column \d+: (.*)`).FindStringSubmatch(err.Error())
	if parts == nil {
		return err
	}
	problem, _, _ := strings.Cut(parts[2], "invalid literal:")
	return &syntaxError{line: parts[1], problem: cmp.Or(problem, "a value is not valid JSON")}
}

// findJSONExtensions returns the offsets of the first comment and of the first trailing comma, or -1 for none.
func findJSONExtensions(data []byte) (comment, trailingComma int) {
	comment, trailingComma = -1, -1
	standard, err := hujson.Standardize(endingInNewline(data)) // this puts spaces over both
	if err != nil {
		return comment, trailingComma
	}

	for at := 0; at < len(data); at++ {
		switch {
		case data[at] == standard[at]:
		case data[at] == ',' && trailingComma < 0:
			trailingComma = at
		case data[at] == '/':
			if comment < 0 {
				comment = at
			}
			at += len(commentAt(data[at:])) - 1
		}
	}
	return comment, trailingComma
}

// commentAt returns the comment that data starts with, without the line break that may end it.
func commentAt(data []byte) []byte {
	if bytes.HasPrefix(data, []byte("//")) {
		line, _, _ := bytes.Cut(data, []byte("\n"))
		return line
	}
	return data[:len("/*")+bytes.Index(data[len("/*"):], []byte("*/"))+len("*/")]
}

func nodeOfJSON(v *hujson.Value) *node {
	n := &node{start: v.StartOffset, end: v.EndOffset}
	switch value := v.Value.(type) {
	case hujson.Literal:
		n.text = value.String()
		if value.Kind() == '"' {
			n.kind = stringNode
		}
	case *hujson.Array:
		n.kind = listNode
		for i := range value.Elements {
			n.children = append(n.children, nodeOfJSON(&value.Elements[i]))
		}
	case *hujson.Object:
		n.kind = objectNode
		for i := range value.Members {
			n.children = append(n.children, nodeOfJSONMember(&value.Members[i]))
		}
	}
	return n
}

func nodeOfJSONMember(m *hujson.ObjectMember) *node {
	key := nodeOfJSON(&m.Name)
	member := nodeOfJSON(&m.Value)
	member.name = key.text
	member.keyStart = key.start
	member.nameStart = key.start
	return member
}
