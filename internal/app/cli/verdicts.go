package cli

import (
	"context"
	"slices"
	"time"

	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/app/engine"
	"github.com/mcpotel/mcpotel/internal/base/follow"
	"github.com/mcpotel/mcpotel/internal/model/call"
	"github.com/mcpotel/mcpotel/internal/model/finding"
	"github.com/mcpotel/mcpotel/internal/wire/recording"
)

const (
	// verdictPoll is how often the recording is looked at, and verdictDrain how long its last frames may take.
	verdictPoll  = 100 * time.Millisecond
	verdictDrain = time.Second

	// A finding that repeats is printed the first firstVerdicts times, and then every laterVerdictGap times.
	firstVerdicts   = 5
	laterVerdictGap = 100
)

// printVerdicts prints why an HTTP shim's requests are refused or cannot connect, as that happens.
// It follows the shim's recording, so that analysis never holds traffic up.
func printVerdicts(file, session string) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	frames := func(use func([]recording.Entry) error) error {
		return followOwnSession(ctx, file, session, use)
	}

	done := make(chan struct{})
	go func() {
		defer close(done)
		opts := engine.Options{Live: true, AccessOnly: true}
		_ = engine.Run(engine.Input{Frames: frames}, opts, printAccessFindings) // nothing in it fails
	}()
	return func() {
		cancel()
		<-done
	}
}

// followOwnSession hands use the entries of one session of a file, until ctx ends.
func followOwnSession(ctx context.Context, file, session string, use func([]recording.Entry) error) error {
	ofOtherSession := func(e recording.Entry) bool { return e.Session.ID != session }
	follower := recording.NewFollower(follow.Options{Paths: []string{file}}, func(batch []recording.Entry) error {
		return use(slices.DeleteFunc(batch, ofOtherSession))
	})
	if err := follower.Run(ctx, verdictPoll); err != nil {
		return err
	}
	return follower.Drain(verdictDrain)
}

func printAccessFindings(td ptrace.Traces) error {
	for c := range call.All(td) {
		for f := range finding.Of(c) {
			aboutAccess := f.Is(finding.Auth | finding.Connection)
			due := f.Count <= firstVerdicts || f.Count%laterVerdictGap == 0
			if aboutAccess && due {
				note("%s: %s", f.Server, f.Line())
			}
		}
	}
	return nil
}
