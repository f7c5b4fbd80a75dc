package process

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestBatchCommandLine(t *testing.T) {
	const start = `cmd.exe /e:on /v:off /d /s /c ""C:\Program Files\nodejs\npx.cmd" -y `
	for arg, want := range map[string]string{
		"@scope/pkg": `@scope/pkg`,
		"a b":        `"a b"`,
		"x&y":        `"x&y"`,
		"":           `""`,
		`say "hi"`:   `"say ""hi"""`,
		`C:\my dir\`: `"C:\my dir\\"`,
		`a\"b`:       `"a\\""b"`,
		"%PATH%":     `"%%cd:~,%PATH%%cd:~,%"`,
	} {
		line, err := BatchCommandLine(`C:\Program Files\nodejs\npx.cmd`, []string{"-y", arg})
		require.NoError(t, err)
		require.Equal(t, start+want+`"`, line)
	}
}

func TestBatchCommandLineRefusesALineBreak(t *testing.T) {
	_, err := BatchCommandLine("npx.cmd", []string{"a\nb"})
	require.ErrorContains(t, err, "line break")
}
