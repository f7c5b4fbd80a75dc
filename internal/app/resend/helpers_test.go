package resend

import (
	"cmp"
	"net"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mcpotel/mcpotel/internal/analysis/redact"
	"github.com/mcpotel/mcpotel/internal/app/client"
	"github.com/mcpotel/mcpotel/internal/app/engine"
	"github.com/mcpotel/mcpotel/internal/app/mock"
	"github.com/mcpotel/mcpotel/internal/dev/testkit"
	"github.com/mcpotel/mcpotel/internal/wire/mcp"
)

func inputOf(t *testing.T, script string) engine.Input {
	entries := testkit.Entries(t, testkit.Recording(t, script))
	return engine.Input{Frames: testkit.Source(entries)}
}

func planOf(t *testing.T, script string) (*Plan, []*Session) {
	plan := new(Plan)
	require.NoError(t, engine.Run(inputOf(t, script), engine.Options{Unfiltered: plan.Observe}, plan.Add))
	return plan, plan.Sessions()
}

// serve runs a mock of a script on loopback, as the live server. It answers only what the script has.
func serve(t *testing.T, script string) client.Dialer {
	server, err := mock.Open(inputOf(t, script), mock.Options{Note: func(string, ...any) {}})
	require.NoError(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)

	done := make(chan struct{})
	go func() {
		defer close(done)
		server.HTTP(t.Context(), listener, nil)
	}()
	t.Cleanup(func() {
		<-done
		server.Close()
	})
	return client.URL("http://"+listener.Addr().String(), nil)
}

// trial is the calls of one script, sent to a server that answers as another.
type trial struct {
	then, now string
	sender    Sender
	// timeout is set where the live server is meant to hang.
	timeout time.Duration
}

func (tr trial) run(t *testing.T) []*Result {
	scrubber, err := redact.New(redact.Rules{})
	require.NoError(t, err)
	plan, sessions := planOf(t, tr.then)
	sender := &tr.sender
	sender.Plan = plan
	sender.Scrubber = scrubber
	sender.Fallback = func(client.Question) string { return "" }

	c, err := client.Dial(client.Options{
		Dial:         serve(t, tr.now),
		Revision:     mcp.Modern,
		Capabilities: "{}",
		Timeout:      cmp.Or(tr.timeout, time.Minute),
		Answer:       sender.Answer,
	})
	require.NoError(t, err)
	defer c.Close()

	var results []*Result
	for _, session := range sessions {
		sender.Run(t.Context(), c, session, func(r *Result) { results = append(results, r) })
	}
	return results
}
