package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/mcpotel/mcpotel/internal/input"
	"github.com/mcpotel/mcpotel/internal/pipeline"
	"github.com/mcpotel/mcpotel/internal/recording"
)

// following reads until the user interrupts. The context ends a little later, so that the last spans can go out.
func following(selection *input.Selection, home bool) (pipeline.Source, context.Context, func()) {
	reading, stopReading := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	flushing, stopFlushing := context.WithCancel(context.Background())
	context.AfterFunc(reading, func() { time.AfterFunc(3*time.Second, stopFlushing) })
	follow := selection.Follow
	if home {
		follow = selection.FollowHome
	}
	return func(use func([]recording.Entry) error) error { return follow(reading, use) }, flushing, stopReading
}
