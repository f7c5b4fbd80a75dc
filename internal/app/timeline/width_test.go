package timeline

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestColumnsArePaddedByDisplayWidth(t *testing.T) {
	row := func(server, name string) *Row {
		return &Row{
			Time:      time.Date(2026, 1, 1, 9, 0, 0, 0, time.Local),
			Server:    server,
			Direction: "c2s",
			ID:        "1",
			Name:      name,
			Status:    "ok",
			Duration:  new(0.012),
			Rounds:    2,
		}
	}
	rows := []*Row{row("files", "tools/call read"), row("文件服务", "tools/call 读取"), row("🔍", "tools/call cafe\u0301")}
	var out strings.Builder

	require.NoError(t, (&Printer{Out: &out}).Print(rows))

	require.Equal(t, ""+
		"2026-01-01    SERVER    PHASE       DIR  ID  WHAT                      STATUS      TOOK\n"+
		"09:00:00.000  files                 C→S  1   tools/call read           ok          12µs    2 rounds\n"+
		"09:00:00.000  文件服务              C→S  1   tools/call 读取           ok          12µs    2 rounds\n"+
		"09:00:00.000  🔍                    C→S  1   tools/call cafe\u0301           ok          12µs    2 rounds\n",
		out.String())
}
