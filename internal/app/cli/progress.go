package cli

import (
	"context"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/mcpotel/mcpotel/internal/app/input"
	"github.com/mcpotel/mcpotel/internal/base/text"
)

// terminal is the last line of standard error, which progress writes over.
var terminal statusLine

type statusLine struct {
	sync.Mutex
	width int
}

// clear uses spaces, which even the old Windows console understands.
func (l *statusLine) clear() {
	if l.width > 0 {
		fmt.Fprint(os.Stderr, "\r", strings.Repeat(" ", l.width), "\r")
		l.width = 0
	}
}

func (l *statusLine) set(s string) {
	l.Lock()
	defer l.Unlock()
	l.clear()
	l.width, _ = fmt.Fprint(os.Stderr, s)
}

func isTerminal(f *os.File) bool {
	return term.IsTerminal(int(f.Fd())) && os.Getenv("TERM") != "dumb"
}

// showProgress says on a terminal how much of a long input has been read, until stop.
func showProgress(selection *input.Selection) (stop func()) {
	if !isTerminal(os.Stderr) {
		return func() {}
	}
	size := selection.Size()
	ctx, cancel := context.WithCancel(context.Background())
	var showing sync.WaitGroup
	showing.Go(func() {
		defer terminal.set("")
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(500 * time.Millisecond):
				if read := selection.BytesRead(); read > 0 {
					terminal.set(fmt.Sprintf("mcpotel: read %s of %s", text.Size(read), text.Size(max(read, size))))
				}
			}
		}
	})
	return func() {
		cancel()
		showing.Wait()
	}
}
