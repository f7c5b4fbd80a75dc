// Package manifest checks builder-config.yaml against go.mod, which decides what is built.
package manifest

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mcpotel/mcpotel/internal/dev/testkit"
)

func TestManifestNamesTheVersionsThatAreBuilt(t *testing.T) {
	goMod, checked := testkit.Read(testkit.Path("go.mod")), 0
	for line := range strings.Lines(testkit.Read(testkit.Path("builder-config.yaml"))) {
		if _, module, ok := strings.Cut(line, "gomod: "); ok && !strings.HasPrefix(module, "github.com/mcpotel/") {
			require.Contains(t, goMod, "\t"+module)
			checked++
		}
	}
	require.NotZero(t, checked)
	// Either directive would break `go install`.
	require.NotRegexp(t, `(?m)^(replace|exclude)\b`, goMod)
}
