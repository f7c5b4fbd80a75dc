package cli

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/mcpotel/mcpotel/internal/analysis/filter"
	"github.com/mcpotel/mcpotel/internal/app/input"
	"github.com/mcpotel/mcpotel/internal/app/viewer"
	"github.com/mcpotel/mcpotel/internal/base/home"
	"github.com/mcpotel/mcpotel/internal/base/loopback"
	"github.com/mcpotel/mcpotel/internal/wire/recording"
)

const usualUIAddress = "127.0.0.1:4322"

type ui struct {
	analysis analysis
	live     live
	listen   string
}

func newUICommand() *cobra.Command {
	var u ui
	cmd := &cobra.Command{
		Use:   "ui [INPUT...] [-- COMMAND... | --target URL]",
		Short: "Look at runs in a browser, as they happen",
		Long: `Ui serves a viewer on this machine until it is interrupted, and prints its
address, which holds a token. Given a server, it also has a composer that sends
requests to that server and records them.

` + strings.Replace(inputHelp, "the latest run", "everything in the home", 1),
		Example: `  mcpotel ui
  mcpotel ui --transcripts --since 7d
  mcpotel ui bug.jsonl -- ./server
  mcpotel ui --target http://127.0.0.1:3000/mcp`,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if cmd.ArgsLenAtDash() >= 0 || u.live.target != "" {
				if args, err = u.live.cutCommand(cmd, args); err != nil {
					return err
				}
			}
			return u.serve(args)
		},
	}
	cmd.Flags().StringVar(&u.listen, "listen", "", "the loopback `ADDRESS` or port to serve on (default "+usualUIAddress+", or any free port)")
	u.analysis.addIncludeFlag(cmd, "also show the values that users typed into forms", "answers")
	cmd.Flags().BoolVar(&u.analysis.noRedact, "no-redact", false, "show the messages as they are, secrets and all; exports are still scrubbed")
	u.analysis.addFlags(cmd)
	u.live.addFlags(cmd)
	return cmd
}

func (u *ui) serve(args []string) error {
	listener, err := loopback.Listen(u.listen, usualUIAddress)
	if err != nil {
		return err
	}
	defer listener.Close()
	if loopback.IsOpen(listener.Addr()) {
		return errors.New("the viewer listens only on loopback; to reach it from elsewhere, forward its port with ssh -L")
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()

	// --filter only fills the page's box.
	fragment, a := url.Values{}, &u.analysis
	if a.expr != nil {
		fragment.Set("q", a.expr.String())
	}
	if len(args) > 0 || a.expr != nil {
		fragment.Set("run", "latest")
	}
	a.expr = nil
	server := &viewer.Server{Library: a.library(u.selector(args)), Export: u.export}
	if len(u.live.command) > 0 || u.live.target != "" {
		var hangUp func()
		if server.Composer, hangUp, err = u.compose(); err != nil {
			return err
		}
		defer hangUp()
	}
	return server.Serve(ctx, listener, func(address string) {
		fmt.Println(strings.TrimSuffix(address+"#"+fragment.Encode(), "#"))
		note("open that address in a browser; press Ctrl-C to stop")
	})
}

// selector finds the input again whenever it changes. It says each warning once.
func (u *ui) selector(args []string) func() (*input.Selection, error) {
	var (
		said  sync.Map
		first *input.Selection
	)
	warnOnce := func(err error) {
		if _, known := said.LoadOrStore(err.Error(), true); !known {
			warn(err)
		}
	}
	return func() (selection *input.Selection, err error) {
		switch scope := u.analysis.scope; {
		case first != nil && first.IsHeld():
			selection = first
		case len(args) == 0 && !scope.Transcripts:
			selection, err = input.Everything(scope, warnOnce)
		default:
			selection, err = input.Resolve(args, scope, warnOnce)
		}
		if err != nil {
			return nil, err
		}
		if u.live.shim.Out != "" {
			selection.Await(u.live.shim.Out)
		}
		first = cmp.Or(first, selection)
		return selection, selection.Hold()
	}
}

// compose connects to the server, through a shim that records in a file of the home.
func (u *ui) compose() (c *viewer.Composer, hangUp func(), err error) {
	l, id := &u.live, strings.ToLower(rand.Text()[:6])
	dir, err := home.SessionsDir()
	if err != nil {
		return nil, nil, err
	}
	l.shim.Run, l.shim.Out = cmp.Or(l.shim.Run, "ui-"+id), filepath.Join(dir, recording.FileName(time.Now(), "ui", id))
	l.Capabilities, l.PreferLegacy = clientCapabilities, true
	if l.user.Out = os.Stderr; l.user.Action != "" || len(l.user.Values) > 0 {
		l.Answer = l.user.Answer
	}
	stopShim, err := l.prepare()
	if err != nil {
		return nil, nil, err
	}
	c = &viewer.Composer{Server: l.label(), Run: l.shim.Run}
	if err := c.Dial(l.Options); err != nil {
		stopShim()
		return nil, nil, err
	}
	return c, func() {
		c.Close()
		stopShim()
	}, nil
}

// export scrubs as the command does, whatever the page shows.
func (u *ui) export(w io.Writer, selection *input.Selection, format string, expr *filter.Expr) error {
	e := exporter{analysis: u.analysis, format: format}
	e.expr, e.noRedact, e.rules.Machine, e.rules.KeepAnswers = expr, false, true, false
	return e.write(w, selection)
}
