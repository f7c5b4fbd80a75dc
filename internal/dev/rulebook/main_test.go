package main

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mcpotel/mcpotel/internal/dev/testkit"
)

func TestThePageOfRulesIsCurrent(t *testing.T) {
	require.Equal(t, filledPage(), testkit.Read(testkit.Path("docs/rules.md")), "run go generate ./internal/dev/rulebook")
}
