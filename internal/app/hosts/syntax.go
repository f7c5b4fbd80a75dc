package hosts

import "slices"

type nodeKind int

const (
	otherNode nodeKind = iota // a number, a boolean, and so on
	objectNode
	listNode
	stringNode
)

// node is a value of JSON or TOML, with its place in the text. Its methods take a nil node for a missing value.
type node struct {
	kind nodeKind
	// text is the content of a string, or the spelling of a number or boolean.
	text string
	// start and end are the value's offsets in the file.
	start, end int
	// children are the members of an object, or the elements of a list.
	children []*node

	// name is the key of a member, and keyStart is that key's offset.
	// A TOML key may have dots. name is then its last part, which is at nameStart.
	name                string
	keyStart, nameStart int
	// ownLine is set for a member of a TOML table that is not inline. No other may share its line.
	ownLine bool
}

func (n *node) is(kind nodeKind) bool { return n != nil && n.kind == kind }

// member returns the member with this name, or nil. Of several it takes the last, as most parsers do.
func (n *node) member(name string) *node {
	if !n.is(objectNode) {
		return nil
	}
	for _, child := range slices.Backward(n.children) {
		if child.name == name {
			return child
		}
	}
	return nil
}

// members are those of an object, without any that a later one of the same name overrides.
func (n *node) members() []*node {
	if !n.is(objectNode) {
		return nil
	}
	last := map[string]*node{}
	for _, child := range n.children {
		last[child.name] = child
	}
	isOverridden := func(child *node) bool { return last[child.name] != child }
	return slices.DeleteFunc(slices.Clone(n.children), isOverridden)
}

// elements are those of a list. Any other value has none.
func (n *node) elements() []*node {
	if !n.is(listNode) {
		return nil
	}
	return n.children
}

// textOf is the text of the member with this name, or "".
func (n *node) textOf(name string) string {
	if member := n.member(name); member != nil {
		return member.text
	}
	return ""
}

// syntaxError is an error whose line is known.
type syntaxError struct {
	line    string
	problem string
}

func (e *syntaxError) Error() string { return e.line + ": " + e.problem }
