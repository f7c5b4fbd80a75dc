package hosts

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
	"github.com/tailscale/hujson"
)

type kind int

const (
	other kind = iota
	object
	list
	literal // a string
)

// node is a value of either syntax, with its place in the text. Edits are made to the text, so all else stays.
type node struct {
	kind       kind
	text       string
	start, end int
	children   []*node

	// These are of a member. In TOML its key may have dots, and nameStart is where the last part begins.
	name                string
	keyStart, nameStart int
	// ownLine says that it is a key of a TOML table, which no other may share its line with.
	ownLine bool
}

// get returns the last member of that name, as most parsers do, or nil.
func (n *node) get(name string) (found *node) {
	if n != nil && n.kind == object {
		for _, child := range n.children {
			if child.name == name {
				found = child
			}
		}
	}
	return found
}

func (n *node) is(k kind) bool { return n != nil && n.kind == k }

func (n *node) str() string {
	if n == nil {
		return ""
	}
	return n.text
}

// syntaxError has the line of a fault.
type syntaxError struct {
	line    string
	problem string
}

func (e *syntaxError) Error() string { return e.line + ": " + e.problem }

func parseJSON(data []byte) (*node, error) {
	root, err := hujson.Parse(data)
	if err != nil {
		if parts := regexp.MustCompile(`line (\d+), column \d+: (.*)`).FindStringSubmatch(err.Error()); parts != nil {
			// The text that it quotes may be a secret.
			problem, _, _ := strings.Cut(parts[2], "invalid literal:")
			return nil, &syntaxError{parts[1], cmp.Or(problem, "a value is not valid JSON")}
		}
		return nil, err
	}
	return fromJSON(&root), nil
}

func fromJSON(v *hujson.Value) *node {
	n := &node{start: v.StartOffset, end: v.EndOffset}
	switch value := v.Value.(type) {
	case hujson.Literal:
		if n.text = value.String(); value.Kind() == '"' {
			n.kind = literal
		}
	case *hujson.Array:
		n.kind = list
		for i := range value.Elements {
			n.children = append(n.children, fromJSON(&value.Elements[i]))
		}
	case *hujson.Object:
		n.kind = object
		for i := range value.Members {
			key, child := fromJSON(&value.Members[i].Name), fromJSON(&value.Members[i].Value)
			child.name, child.keyStart, child.nameStart = key.text, key.start, key.start
			n.children = append(n.children, child)
		}
	}
	return n
}

func parseTOML(data []byte) (*node, error) {
	// Only decoding finds a key that is there twice.
	if err := toml.Unmarshal(data, new(map[string]any)); err != nil {
		if bad, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ := bad.Position()
			return nil, &syntaxError{fmt.Sprint(line), strings.TrimPrefix(bad.Error(), "toml: ")}
		}
		return nil, err
	}
	var p unstable.Parser
	root := &node{kind: object}
	table := root
	for p.Reset(data); p.NextExpression(); {
		switch e := p.Expression(); e.Kind {
		case unstable.Table:
			table, _ = root.descend(e.Key())
		case unstable.ArrayTable:
			table = &node{kind: object} // no host keeps servers in one
		case unstable.KeyValue:
			table.assign(data, e).ownLine = true
		}
	}
	return root, p.Error()
}

// descend makes the tables of a dotted key, and returns the last with where its name ends.
func (n *node) descend(key unstable.Iterator) (_ *node, nameEnd int) {
	for key.Next() {
		part := key.Node()
		child := n.get(string(part.Data))
		if child == nil {
			child = &node{kind: object, name: string(part.Data), nameStart: int(part.Raw.Offset)}
			n.children = append(n.children, child)
		}
		n, nameEnd = child, int(part.Raw.Offset+part.Raw.Length)
	}
	return n, nameEnd
}

func (n *node) assign(data []byte, pair *unstable.Node) *node {
	member, nameEnd := n.descend(pair.Key())
	member.keyStart = int(pair.Raw.Offset)
	if member.fill(data, pair.Value()); member.kind == list { // the parser does not say where one is
		member.start, member.end = nameEnd+bytes.IndexByte(data[nameEnd:], '['), int(pair.Raw.Offset+pair.Raw.Length)
	}
	return member
}

func (n *node) fill(data []byte, v *unstable.Node) {
	n.kind, n.text, n.start, n.end = other, string(v.Data), int(v.Raw.Offset), int(v.Raw.Offset+v.Raw.Length)
	switch children := v.Children(); v.Kind {
	case unstable.String:
		n.kind = literal
	case unstable.Array:
		for n.kind = list; children.Next(); {
			child := new(node)
			child.fill(data, children.Node())
			n.children = append(n.children, child)
		}
	case unstable.InlineTable:
		for n.kind = object; children.Next(); {
			n.assign(data, children.Node())
		}
	}
}
