package hosts

import (
	"bytes"
	"errors"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// parseTOML reads TOML. Its three ways to write a table (a header, dotted keys, and braces) all give an object.
func parseTOML(data []byte) (*node, error) {
	if err := checkTOML(data); err != nil {
		return nil, err
	}

	root := &node{kind: objectNode}
	table := root
	var parser unstable.Parser
	parser.Reset(data)
	for parser.NextExpression() {
		switch expression := parser.Expression(); expression.Kind {
		case unstable.Table:
			table, _ = root.descend(expression.Key())
		case unstable.ArrayTable:
			list, _ := root.descend(expression.Key())
			list.kind = listNode
			table = &node{kind: objectNode}
			list.children = append(list.children, table)
		case unstable.KeyValue:
			member := table.addTOMLPair(data, expression)
			member.ownLine = true
		}
	}
	return root, parser.Error()
}

// checkTOML decodes the document, because the parser alone lets errors such as a repeated key pass.
func checkTOML(data []byte) error {
	err := toml.Unmarshal(data, new(map[string]any))
	if bad, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := bad.Position()
		return &syntaxError{line: strconv.Itoa(line), problem: strings.TrimPrefix(bad.Error(), "toml: ")}
	}
	return err
}

// descend follows a dotted key down from n, and adds the tables that are missing.
// It returns the node of the key's last part, and the offset at which the key ends.
func (n *node) descend(key unstable.Iterator) (last *node, keyEnd int) {
	last = n
	for key.Next() {
		part := key.Node()
		if tables := last.elements(); len(tables) > 0 { // a key goes on in the last table of an array
			last = tables[len(tables)-1]
		}
		child := last.member(string(part.Data))
		if child == nil {
			child = &node{kind: objectNode, name: string(part.Data), nameStart: int(part.Raw.Offset)}
			last.children = append(last.children, child)
		}
		last = child
		keyEnd = endOf(part)
	}
	return last, keyEnd
}

// addTOMLPair adds `key = value` to the table n, and returns the new member.
func (n *node) addTOMLPair(data []byte, pair *unstable.Node) *node {
	member, keyEnd := n.descend(pair.Key())
	member.keyStart = int(pair.Raw.Offset)
	member.setTOMLValue(data, pair.Value())

	if member.kind == listNode { // the parser does not say where a list is
		member.start = keyEnd + bytes.IndexByte(data[keyEnd:], '[')
		member.end = endOf(pair)
	}
	return member
}

func (n *node) setTOMLValue(data []byte, value *unstable.Node) {
	n.text = string(value.Data)
	n.start = int(value.Raw.Offset)
	n.end = endOf(value)

	children := value.Children()
	switch value.Kind {
	case unstable.String:
		n.kind = stringNode
	case unstable.Array:
		n.kind = listNode
		for children.Next() {
			element := new(node)
			element.setTOMLValue(data, children.Node())
			n.children = append(n.children, element)
		}
	case unstable.InlineTable:
		n.kind = objectNode
		for children.Next() {
			n.addTOMLPair(data, children.Node())
		}
	default:
		n.kind = otherNode
	}
}

func endOf(n *unstable.Node) int { return int(n.Raw.Offset + n.Raw.Length) }
