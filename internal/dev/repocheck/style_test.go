package repocheck

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/mcpotel/mcpotel/internal/dev/testkit"
)

// hiddenStep says what a node hides from its reader, or "". CONTRIBUTING.md has the rules.
func hiddenStep(node ast.Node) string {
	switch node := node.(type) {
	case *ast.IfStmt:
		return hiddenInHeader(node.Init)
	case *ast.SwitchStmt:
		return hiddenInHeader(node.Init)
	case *ast.MapType:
		if key, isName := node.Key.(*ast.Ident); isName && key.Name == "bool" {
			return "a map[bool] stands for an if"
		}
	}
	return ""
}

func hiddenInHeader(header ast.Stmt) string {
	assignment, isAssignment := header.(*ast.AssignStmt)
	declares := isAssignment && assignment.Tok == token.DEFINE
	if header == nil || declares {
		return ""
	}
	return "a header does more than declare a variable"
}

func hiddenSteps(t *testing.T, name, source string) (found []string) {
	positions := token.NewFileSet()
	file, err := parser.ParseFile(positions, name, source, parser.ParseComments|parser.SkipObjectResolution)
	require.NoError(t, err)
	if ast.IsGenerated(file) {
		return nil
	}
	for node := range ast.Preorder(file) {
		if problem := hiddenStep(node); problem != "" {
			found = append(found, fmt.Sprint(positions.Position(node.Pos()), ": ", problem))
		}
	}
	return found
}

func TestHiddenStepsAreFound(t *testing.T) {
	for statement, want := range map[string]int{
		"if err := f(); err != nil {}":    0,
		"if err = f(); err != nil {}":     1,
		"if n++; n > 1 {}":                1,
		"switch f(); {}":                  1,
		`_ = map[bool]int{true: 1}[done]`: 1,
	} {
		assert.Len(t, hiddenSteps(t, "a.go", "package a; func _() { "+statement+" }"), want, statement)
	}
}

func TestNoStatementHidesInAnother(t *testing.T) {
	for _, path := range filesEndingIn(t, ".go") {
		assert.Empty(t, hiddenSteps(t, path, testkit.Read(testkit.Path(path))))
	}
}
