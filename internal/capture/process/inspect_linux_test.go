package process

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestParseStat(t *testing.T) {
	boot := time.Unix(1000, 0)
	stat := "42 (npm (exec) 1) S 7 " + strings.Repeat("0 ", 17) + "250 0 0\n"

	p, ok := parseStat(stat, boot)
	require.True(t, ok)
	require.Equal(t, info{name: "npm (exec) 1", parent: 7, started: boot.Add(2500 * time.Millisecond), startStamp: "250"}, p)

	_, ok = parseStat("42 (sh) S 7", boot)
	require.False(t, ok)
}

func TestAProcessKeepsItsID(t *testing.T) {
	self := Child(os.Getpid())
	require.Equal(t, os.Getpid(), self.PID)
	require.Equal(t, self.ID, Child(os.Getpid()).ID)
	require.NotEqual(t, self.ID, Client().ID)
	require.Zero(t, Child(-1))
}
