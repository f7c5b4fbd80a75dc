package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/signal"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/net/http/httpguts"
	"golang.org/x/term"

	"github.com/mcpotel/mcpotel/internal/app/client"
	"github.com/mcpotel/mcpotel/internal/base/home"
	"github.com/mcpotel/mcpotel/internal/base/text"
	"github.com/mcpotel/mcpotel/internal/capture/process"
	"github.com/mcpotel/mcpotel/internal/wire/jsonrpc"
	"github.com/mcpotel/mcpotel/internal/wire/mcp"
	"github.com/mcpotel/mcpotel/shim"
)

// live is the flags of the commands that speak to a server, always through a shim.
type live struct {
	client.Options
	shim      shim.HTTPOptions
	target    string
	command   []string
	headers   []string
	bearerEnv string
	user      client.User
}

func (l *live) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	l.Timeout = time.Minute
	flags.StringVar(&l.target, "target", "", "the `URL` of an HTTP server's MCP endpoint")
	flags.StringVar(&l.shim.TargetCA, "target-ca", "", "also trust the authorities in this PEM `FILE` for the target")
	flags.StringArrayVarP(&l.headers, "header", "H", nil, "send this `'NAME: VALUE'` with every HTTP request")
	flags.StringVar(&l.bearerEnv, "bearer-env", "", "send the token in this `VARIABLE` as Authorization")
	choiceFlag(cmd, &l.Revision, "protocol", "speak this revision, instead of finding one", mcp.Rev2411, mcp.Rev2503, mcp.Rev2506, mcp.Rev2511, mcp.Modern)
	cmd.Flags().Lookup("protocol").Value.(*flagValue).kind = "REVISION"
	durationFlag(cmd, &l.Timeout, "timeout", "give a request up after this long without an answer or progress")
	flags.Var(&flagValue{kind: "NAME=VALUE", set: l.user.Give}, "answer", "fill this field of the server's forms; or accept, decline or cancel")
	flags.StringVar(&l.shim.Label, "label", "", "the server's `NAME` in the recording")
	flags.StringVar(&l.shim.Run, "run", "", "put the session in the run with this `ID`")
	collectorFlag(cmd, &l.shim.Collector)
}

// cutCommand takes the server's command off the arguments.
func (l *live) cutCommand(cmd *cobra.Command, args []string) ([]string, error) {
	if dash := cmd.ArgsLenAtDash(); dash >= 0 {
		args, l.command = args[:dash], args[dash:]
	}
	switch {
	case len(l.command) == 0 && l.target == "":
		return nil, errors.New("name the server: -- COMMAND [ARG...] at the end, or --target URL")
	case len(l.command) > 0 && l.target != "":
		return nil, errors.New("give --target or a server's command, not both")
	case l.target == "" && (len(l.headers) > 0 || l.bearerEnv+l.shim.TargetCA != ""):
		return nil, errors.New("--header, --bearer-env and --target-ca go with --target; a server on stdio takes its credentials from the environment")
	}
	return args, nil
}

// httpHeaders never quotes a value, which may be a credential.
func (l *live) httpHeaders() (http.Header, error) {
	headers := http.Header{}
	for i, header := range l.headers {
		name, value, found := strings.Cut(header, ":")
		if name, value = strings.TrimSpace(name), strings.TrimSpace(value); !found || !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
			return nil, fmt.Errorf("--header number %d is not 'NAME: VALUE'", i+1)
		}
		headers.Add(name, value)
	}
	if l.bearerEnv != "" {
		token := strings.TrimPrefix(strings.TrimSpace(os.Getenv(l.bearerEnv)), "Bearer ")
		if token == "" || !httpguts.ValidHeaderFieldValue(token) {
			return nil, errors.New("the variable that --bearer-env names holds no token; give its name, without a $")
		}
		headers.Set("Authorization", "Bearer "+token)
	}
	return headers, nil
}

// label is the server's label.
func (l *live) label() string {
	if target, err := url.Parse(l.target); l.target != "" && err == nil {
		return cmp.Or(l.shim.Label, process.LabelOfURL(target))
	}
	cwd, _ := os.Getwd() // without it the label is only less telling
	return cmp.Or(l.shim.Label, process.Label(l.command, cwd))
}

// prepare sets Dial, and starts the shim of an HTTP server.
func (l *live) prepare() (stopShim func(), err error) {
	if l.target != "" {
		return l.dialTarget()
	}
	return func() {}, l.dialCommand()
}

// connect starts the shim, and the server if it has a command. The context ends when the user interrupts.
func (l *live) connect() (ctx context.Context, c *client.Client, disconnect func(), err error) {
	stopShim, err := l.prepare()
	if err != nil {
		return nil, nil, nil, err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	if l.user.Out = os.Stderr; term.IsTerminal(int(os.Stdin.Fd())) {
		l.user.ReadLine = typedLines(ctx)
	}
	if l.Heard = heard; l.Answer == nil {
		l.Answer = l.user.Answer
	}
	c, err = client.Dial(l.Options)
	disconnect = func() {
		c.Close()
		stopShim()
		stop()
	}
	if err != nil {
		disconnect()
	}
	return ctx, c, disconnect, err
}

// typedLines reads the terminal until the user interrupts.
func typedLines(ctx context.Context) func() (string, error) {
	in := bufio.NewReader(os.Stdin)
	return untilDone(ctx, func() (string, error) {
		line, err := in.ReadString('\n')
		return strings.TrimSpace(line), err
	})
}

// untilDone stops waiting for read when ctx ends. Closing standard input would not wake it.
func untilDone(ctx context.Context, read func() (string, error)) func() (string, error) {
	return func() (string, error) {
		if err := ctx.Err(); err != nil {
			return "", err
		}
		var line string
		done := make(chan error, 1)
		go func() {
			var err error
			line, err = read()
			done <- err
		}()
		select {
		case err := <-done:
			return line, err
		case <-ctx.Done():
			return "", ctx.Err()
		}
	}
}

func heard(m *jsonrpc.Message) { note("%s %s", text.Name(m.Method), text.Excerpt(m.Params.Raw)) }

func (l *live) dialCommand() error {
	self, err := os.Executable()
	o := &l.shim
	l.Dial = client.Command(append([]string{self, "proxy", "--out", o.Out, "--label", o.Label, "--run", o.Run, "--collector", o.Collector, "--"}, l.command...))
	return err
}

func (l *live) dialTarget() (stop func(), err error) {
	headers, err := l.httpHeaders()
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	l.shim.Targets, l.shim.TargetCA, l.shim.Watch = []string{l.target}, home.ExpandTilde(l.shim.TargetCA), printVerdicts
	l.Dial = client.URL("http://"+listener.Addr().String()+"/", headers)
	return startShim(listener, l.shim)
}

// firstAccept tells when a server has begun to serve.
type firstAccept struct {
	net.Listener
	once   sync.Once
	called chan struct{}
}

func (l *firstAccept) Accept() (net.Conn, error) {
	l.once.Do(func() { close(l.called) })
	return l.Listener.Accept()
}
