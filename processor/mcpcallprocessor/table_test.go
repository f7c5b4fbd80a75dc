package mcpcallprocessor

import (
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mcpotel/mcpotel/internal/dev/testkit"
	"github.com/mcpotel/mcpotel/internal/wire/frame"
	"github.com/mcpotel/mcpotel/internal/wire/jsonrpc"
	"github.com/mcpotel/mcpotel/internal/wire/mcp"
)

// addToolCall opens a client's call that was sent in frame seq.
func addToolCall(table *callTable, seq int64, id jsonrpc.ID) *callState {
	c := &callState{at: moment{seq: seq}, dir: frame.ToServer, id: id, method: mcp.CallTool}
	table.add(c)
	return c
}

func TestFindRanksTheCandidates(t *testing.T) {
	var table callTable
	lookAlikeCancelled := addToolCall(&table, 1, `"7"`)
	lookAlikeOpen := addToolCall(&table, 2, `7.0`)
	exactCancelled := addToolCall(&table, 3, `7`)
	exactOpen := addToolCall(&table, 4, `7`)
	exactOpenNewer := addToolCall(&table, 5, `7`)
	table.close(lookAlikeCancelled, testkit.Epoch)
	table.close(exactCancelled, testkit.Epoch)

	for _, want := range []*callState{exactOpen, exactOpenNewer, exactCancelled, lookAlikeOpen, lookAlikeCancelled} {
		require.Same(t, want, table.find(frame.ToServer, `7`, 6), "want the call of frame %d", want.at.seq)
		table.forget(want)
	}
	require.Empty(t, table.byID)
}

func TestFindPassesOverWhatCannotBeMeant(t *testing.T) {
	var table callTable
	addToolCall(&table, 5, `7`)

	require.Nil(t, table.find(frame.ToServer, `8`, 6), "another id")
	require.Nil(t, table.find(frame.ToClient, `7`, 6), "the other direction")
	require.Nil(t, table.find(frame.ToServer, `7`, 4), "a reply from before the request")
}

func TestOnlyTheLatestCancelledCallsAreRemembered(t *testing.T) {
	var table callTable
	for n := range maxCancelled + 1 {
		c := addToolCall(&table, 1, jsonrpc.ID(strconv.Itoa(n)))
		table.close(c, testkit.Epoch)
		table.rememberCancelled(c)
	}
	require.Nil(t, table.find(frame.ToServer, `0`, 2))
	require.NotNil(t, table.find(frame.ToServer, `1`, 2))
}

func TestProgressPutsACallLastInLineToHang(t *testing.T) {
	var table callTable
	first := addToolCall(&table, 1, `1`)
	second := addToolCall(&table, 2, `2`)
	require.Same(t, first, table.longestSilent())

	table.markHeard(first, testkit.Epoch)
	require.Same(t, second, table.longestSilent())
	require.Same(t, first, table.oldest())
}

func TestWorkCannotHangUntilItsLastQuestionIsAnswered(t *testing.T) {
	var table callTable
	work := addToolCall(&table, 1, `1`)
	toUser := &callState{dir: frame.ToClient, id: `1`, method: mcp.Elicit}
	toModel := &callState{dir: frame.ToClient, id: `2`, method: mcp.Sample}
	table.add(toUser)
	table.add(toModel)

	table.close(toUser, testkit.Epoch)
	require.Nil(t, table.longestSilent())

	answered := testkit.Epoch.Add(time.Hour)
	table.close(toModel, answered)
	require.Same(t, work, table.longestSilent())
	require.Equal(t, answered, work.lastHeard)
}

func TestACallKeepsItsFirstEventsAndItsNewest(t *testing.T) {
	var c callState
	for n := range 100 {
		c.addEvent(event{text: strconv.Itoa(n)})
	}
	require.Len(t, c.events, maxEvents)
	require.Equal(t, "0", c.events[0].text)
	require.Equal(t, "99", c.events[maxEvents-1].text)
}
