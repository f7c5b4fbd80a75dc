package hosts

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/tailscale/hujson"
)

// parseJSON reads JSON, with the comments and trailing commas that editors allow.
func parseJSON(data []byte) (*node, error) {
	root, err := hujson.Parse(data)
	if err != nil {
		return nil, explainJSONError(err)
	}
	return nodeOfJSON(&root), nil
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
