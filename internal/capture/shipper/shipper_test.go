package shipper

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mcpotel/mcpotel/internal/dev/testkit"
	"github.com/mcpotel/mcpotel/internal/model/framespan"
	"github.com/mcpotel/mcpotel/internal/wire/recording"
)

// record returns the entries of a scripted recording.
func record(t *testing.T, script string) []recording.Entry {
	return testkit.Entries(t, testkit.Recording(t, script))
}

// poisoned is a line that refusePoison refuses. Its stub, which keeps only the ends, is accepted.
var poisoned = strings.Repeat("x", 300) + "POISON" + strings.Repeat("x", 300)

func refusePoison(r request) int {
	if strings.Contains(strings.Join(r.lines, "\n"), "POISON") {
		return http.StatusRequestEntityTooLarge
	}
	return http.StatusOK
}

func TestParseURL(t *testing.T) {
	for address, want := range map[string]string{
		"localhost:4319":       "http://localhost:4319",
		"https://c.test/base/": "https://c.test/base",
	} {
		u, err := ParseURL(address)
		require.NoError(t, err)
		require.Equal(t, want, u.String())
	}

	for address, want := range map[string]string{
		"":                  "expected a URL",
		"grpc://c.test":     "expected a URL",
		"http://c.test:x":   "expected a URL",
		"http://c.test?a=1": "cannot have a query",
	} {
		_, err := ParseURL(address)
		require.ErrorContains(t, err, want, address)
	}
}

func TestATokenWithoutTLSEarnsAWarning(t *testing.T) {
	for address, want := range map[string][]string{
		"http://c.test":  {"the token goes to c.test unencrypted; use an https URL"},
		"https://c.test": nil,
		"localhost:4319": nil,
		"[::1]:4319":     nil,
	} {
		_, warned := newShipper(t, address, Access{TokenFile: "token"})
		require.Equal(t, want, warned.all(), address)
	}
}

func TestEachRequestHasOneRoutingKey(t *testing.T) {
	// Each session is a start and an end. a1 and a2 are of one run.
	entries := record(t, `
		start {"run":"a"}
		end
		start {"run":"b"}
		end
		start {"run":"a"}
		end`)
	a1 := entries[0:2]
	b := entries[2:4]
	a2 := entries[4:6]

	c := startCollector(t, nil)
	s, _ := newShipper(t, c.url, Access{})
	require.NoError(t, s.Send(t.Context(), []recording.Entry{a1[0], b[0], a2[0], a1[1], b[1], a2[1]}))

	requests := c.requests()
	require.Len(t, requests, 2)
	require.Equal(t, framespan.RoutingKey(a1[0].Session), requests[0].header.Get(framespan.RoutingHeader))
	require.ElementsMatch(t, append(linesOf(a1), linesOf(a2)...), requests[0].lines)
	require.Equal(t, 2, requests[0].traces.ResourceSpans().Len(), "each session is described once")
	require.Equal(t, framespan.RoutingKey(b[0].Session), requests[1].header.Get(framespan.RoutingHeader))
	require.Equal(t, linesOf(b), requests[1].lines)
}

func TestARefusedFrameIsSentAsAStub(t *testing.T) {
	entries := record(t, "> before\n> "+poisoned+"\n> after")
	c := startCollector(t, refusePoison)
	s, warned := newShipper(t, c.url, Access{})
	require.NoError(t, s.Send(t.Context(), entries[:4]))

	got := c.lines()
	require.Len(t, got, 5)
	require.Equal(t, linesOf(entries[:2]), got[:2])
	require.Equal(t, entries[0].Line, got[2], "the start is sent again, to see that the collector works")
	require.Contains(t, got[3], `"refused":"too large"`)
	require.Equal(t, entries[3].Line, got[4])

	require.Len(t, warned.all(), 1)
	require.Contains(t, warned.all()[0], ":3: the collector refused this frame as too large")
}

func TestACollectorThatRefusesEverythingGetsNoStub(t *testing.T) {
	entries := record(t, "> hello")
	c := startCollector(t, func(request) int { return http.StatusBadRequest })
	s, warned := newShipper(t, c.url, Access{})

	require.ErrorContains(t, s.Send(t.Context(), entries[:2]), "400 Bad Request")
	require.ErrorContains(t, s.Send(t.Context(), entries[1:2]), "400 Bad Request")
	require.Empty(t, warned.all())
}
