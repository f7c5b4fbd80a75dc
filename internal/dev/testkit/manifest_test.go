package testkit

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestManifestNamesTheVersionsThatAreBuilt(t *testing.T) {
	goMod := Read(Path("go.mod"))
	checked := 0
	for line := range strings.Lines(Read(Path("builder-config.yaml"))) {
		if _, module, ok := strings.Cut(line, "gomod: "); ok && !strings.HasPrefix(module, "github.com/mcpotel/") {
			require.Contains(t, goMod, "\t"+module)
			checked++
		}
	}
	require.NotZero(t, checked)
	// Either directive would break `go install`.
	require.NotRegexp(t, `(?m)^(replace|exclude)\b`, goMod)
}
