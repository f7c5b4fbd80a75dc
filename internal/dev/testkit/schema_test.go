package testkit

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTheRecordingSchemaRefusesWhatIsWrong(t *testing.T) {
	const tick = `{"session":"00000000000000a1","seq":2,"time":"2026-01-01T09:00:00Z","kind":"tick"}`
	schema := LoadSchema(t, Path("docs/recording.schema.json"))

	require.NoError(t, schema.Validate(tick))
	require.ErrorContains(t, schema.Validate(strings.Replace(tick, "T09", " 09", 1)), "pattern")
	require.ErrorContains(t, schema.Validate(strings.Replace(tick, `"seq":2,`, "", 1)), "required")
}
