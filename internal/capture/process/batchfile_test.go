package process

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestCommandLine(t *testing.T) {
	line, err := BatchCommandLine(`C:\Program Files\nodejs\npx.cmd`, []string{"-y", "@scope/pkg", "a b", "x&y", "", `say "hi"`, `C:\my dir\`, `a\"b`, "%PATH%"})
	require.NoError(t, err)
	require.Equal(t, `cmd.exe /e:on /v:off /d /s /c ""C:\Program Files\nodejs\npx.cmd" -y @scope/pkg "a b" "x&y" "" "say ""hi""" `+
		`"C:\my dir\\" "a\\""b" "%%cd:~,%PATH%%cd:~,%""`, line)

	_, err = BatchCommandLine("npx.cmd", []string{"a\nb"})
	require.ErrorContains(t, err, "line break")
}
