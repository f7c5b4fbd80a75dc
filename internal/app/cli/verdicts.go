package cli

import (
	"context"
	"slices"
	"time"

	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/app/engine"
	"github.com/mcpotel/mcpotel/internal/model/finding"
	"github.com/mcpotel/mcpotel/internal/model/spans"
	"github.com/mcpotel/mcpotel/internal/wire/recording"
)

// printVerdicts follows an HTTP shim's recording, so that analysis never holds traffic up.
func printVerdicts(file, session string) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan struct{})
	frames := func(use func([]recording.Entry) error) error {
		follower := &recording.Follower{Paths: []string{file}, Warn: func(error) {}, Use: func(batch []recording.Entry) error {
			return use(slices.DeleteFunc(batch, func(e recording.Entry) bool { return e.Session.ID != session }))
		}}
		follower.Run(ctx, 100*time.Millisecond)
		last, cancel := context.WithTimeout(context.Background(), time.Second)
		defer cancel()
		follower.Poll(last)
		return nil
	}
	go func() {
		defer close(done)
		_ = engine.Run(engine.Input{Frames: frames}, engine.Options{Live: true, AccessOnly: true}, printAccessFindings) // nothing in it fails
	}()
	return func() {
		cancel()
		<-done
	}
}

func printAccessFindings(td ptrace.Traces) error {
	for resource, span := range spans.All(td) {
		for f := range finding.On(resource, span) {
			aboutAccess := f.Is(finding.Auth | finding.Connection)
			if aboutAccess && (f.Count <= 5 || f.Count%100 == 0) {
				note("%s: %s", f.Server, f.Line())
			}
		}
	}
	return nil
}
