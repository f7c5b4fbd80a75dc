package shim

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mcpotel/mcpotel/internal/base/loopback"
	"github.com/mcpotel/mcpotel/internal/capture/process"
	"github.com/mcpotel/mcpotel/internal/wire/frame"
)

// defaultListen is where the HTTP shim listens unless it is told otherwise, or that port is taken.
const defaultListen = "127.0.0.1:4321"

// HTTPOptions say what the HTTP shim stands in front of, and how.
type HTTPOptions struct {
	Options
	// Targets are the URLs of MCP endpoints. Only an HTTPS proxy takes more than one.
	Targets []string
	// TargetCA is a PEM file of further authorities to trust for them.
	TargetCA string
	// Listen is a host and port.
	Listen string
	// Listener, if set, is used instead, and not announced. Stop, if set, ends the shim when it is closed, and signals do not.
	Listener net.Listener
	Stop     <-chan struct{}
	// AllowHosts are the names that a reverse proxy accepts in Host and Origin, besides loopback.
	AllowHosts []string
	// HTTPSProxy makes the shim a forward proxy. Exec is then a client to start with the right settings.
	HTTPSProxy bool
	Exec       []string
	// Watch, if set, is called for each session's file. What it returns is called once the session has ended.
	Watch func(file, session string) (stop func())
}

// HTTP serves until this process gets a signal to stop or, with Exec, until the client exits. It returns an exit status.
func HTTP(opts HTTPOptions) (int, error) {
	targets, err := newTargets(opts)
	if err != nil {
		return 0, err
	}
	listener := opts.Listener
	if listener == nil {
		if listener, err = loopback.Listen(opts.Listen, defaultListen); err != nil {
			return 0, err
		}
	}
	defer listener.Close()
	signals := catchSignals()

	var handler http.Handler = &reverseProxy{target: targets[0], allowed: opts.AllowHosts}
	var client *child
	header := frame.Header{Transport: frame.OverHTTP}
	if !opts.HTTPSProxy && opts.Listener == nil {
		warnf("recording %s; point the client at http://%s%s", targets[0].safeURL, loopback.Dialable(listener.Addr()), targets[0].shownPath())
	} else if opts.HTTPSProxy {
		proxy, err := newForwardProxy(targets, listener.Addr())
		if err != nil {
			return 0, err
		}
		defer proxy.close()
		if handler = proxy; len(opts.Exec) == 0 {
			proxy.printClientEnv()
		} else if client, err = startClient(opts.Exec, proxy.clientEnv); err != nil {
			exit := startFailure(opts.Exec[0], err)
			warn(errors.New(exit.Error))
			return exit.Code, nil
		} else {
			header.Client = process.Child(client.cmd.Process.Pid)
		}
	}
	if loopback.IsOpen(listener.Addr()) && opts.Listener == nil {
		warn(fmt.Errorf("anyone who can reach %s can send requests through this shim", listener.Addr()))
	}

	var ends []func(*frame.Exit)
	for _, t := range targets {
		ends = append(ends, t.startRecording(header, opts, signals))
	}
	front := newHTTPServer(handler)
	go func() { _ = front.Serve(listener) }() // it ends when it is closed
	exit := new(frame.Exit)
	switch {
	case client != nil:
		exit.Code = client.wait(signals).Code
	case opts.Stop != nil:
		<-opts.Stop
	default:
		exit.Received = signalName(awaitStop(signals))
	}

	// Streams never end by themselves, so only what is nearly over is waited for.
	grace, cancel := context.WithTimeout(context.Background(), 250*time.Millisecond)
	defer cancel()
	_ = front.Shutdown(grace)
	var ending sync.WaitGroup
	for _, end := range ends {
		ending.Go(func() { end(exit) })
	}
	ending.Wait()
	_ = front.Close()
	return exit.Code, nil
}

type connectionKey struct{}

var connections atomic.Int64

// discardLog drops net/http's logs, which can quote URLs.
var discardLog = log.New(io.Discard, "", 0)

// newHTTPServer sets no deadline but on a request's head, since a stream may be silent for any time.
func newHTTPServer(handler http.Handler) *http.Server {
	protocols := new(http.Protocols)
	protocols.SetHTTP1(true)
	protocols.SetHTTP2(true)
	protocols.SetUnencryptedHTTP2(true)
	return &http.Server{
		Handler: handler, Protocols: protocols, ReadHeaderTimeout: time.Minute, ErrorLog: discardLog, DisableGeneralOptionsHandler: true,
		ConnContext: func(ctx context.Context, _ net.Conn) context.Context {
			return context.WithValue(ctx, connectionKey{}, connections.Add(1))
		},
	}
}
