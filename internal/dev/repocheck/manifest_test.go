package repocheck

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mcpotel/mcpotel/internal/dev/testkit"
)

func TestManifestNamesTheVersionsThatAreBuilt(t *testing.T) {
	goMod := testkit.Read(testkit.Path("go.mod"))
	checked := 0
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
