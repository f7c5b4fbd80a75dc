package shim

import (
	"context"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mcpotel/mcpotel/internal/base/home"
	"github.com/mcpotel/mcpotel/internal/base/loopback"
	"github.com/mcpotel/mcpotel/internal/capture/process"
	"github.com/mcpotel/mcpotel/internal/capture/registry"
	"github.com/mcpotel/mcpotel/internal/wire/frame"
)

const (
	// defaultListen is where the HTTP shim listens unless it is told otherwise, or that port is taken.
	defaultListen = "127.0.0.1:4321"
	// shutdownGrace is short, because streams never end by themselves. Only what is nearly over is waited for.
	shutdownGrace = 250 * time.Millisecond
)

// HTTPOptions say what the HTTP shim stands in front of, and how.
type HTTPOptions struct {
	Options

	// Targets are the URLs of MCP endpoints. Only an HTTPS proxy takes more than one.
	Targets []string
	// TargetCA is a PEM file of further certificate authorities to trust for them.
	TargetCA string

	// Listen is a host and port.
	Listen string
	// Listener, if set, is used instead, and is not announced on stderr.
	Listener net.Listener
	// Stop, if set, ends the shim when it is closed. Signals then do not.
	Stop <-chan struct{}
	// AllowHosts are the names that a reverse proxy accepts in Host and Origin, besides loopback.
	AllowHosts []string

	// HTTPSProxy makes the shim a forward proxy.
	HTTPSProxy bool
	// Exec is then a client to start with the right environment.
	Exec []string

	// Watch, if set, is called for each session's file. What it returns is called once the session has ended.
	Watch func(file, session string) (stop func())
}

// HTTP serves until this process gets a signal to stop or, with Exec, until the client exits.
// It returns an exit status.
func HTTP(opts HTTPOptions) (int, error) {
	targets, err := newTargets(opts)
	if err != nil {
		return 0, err
	}

	listener := opts.Listener
	if listener == nil {
		listener, err = loopback.Listen(opts.Listen, defaultListen)
		if err != nil {
			return 0, err
		}
	}
	defer listener.Close()

	h := &httpShim{opts: opts, targets: targets, listener: listener, signals: catchSignals()}
	if opts.HTTPSProxy {
		return h.runForwardProxy()
	}
	return h.runReverseProxy(), nil
}

// httpShim is one run of [HTTP].
type httpShim struct {
	opts     HTTPOptions
	targets  []*target
	listener net.Listener
	signals  <-chan os.Signal
	// client is the process of Exec, or nil.
	client *child
}

func (h *httpShim) runReverseProxy() int {
	t := h.targets[0]
	if record := registry.Nearest(); record != nil {
		_, port, _ := net.SplitHostPort(h.listener.Addr().String())
		_ = record.AddPort(port) // adding the session fails likewise, and warns
	}
	if h.opts.Listener == nil {
		address := loopback.Dialable(h.listener.Addr())
		warnf("recording %s; point the client at http://%s%s", t.safeURL, address, t.safePath())
	}
	return h.serve(&reverseProxy{target: t, allowedHosts: h.opts.AllowHosts})
}

func (h *httpShim) runForwardProxy() (int, error) {
	authorities, err := home.AuthoritiesDir()
	if err != nil {
		return 0, err
	}
	proxy, err := newForwardProxy(h.targets, h.listener.Addr(), authorities)
	if err != nil {
		return 0, err
	}
	defer proxy.close()
	warnOfBypass(h.targets)

	if len(h.opts.Exec) == 0 {
		proxy.printClientEnv()
		return h.serve(proxy), nil
	}

	h.client, err = startClient(h.opts.Exec, proxy.clientEnv)
	if err != nil {
		exit := startFailure(h.opts.Exec[0], err)
		warn(errors.New(exit.Error))
		return exit.Code, nil
	}
	return h.serve(proxy), nil
}

// serve records a session for each target until it is time to stop, and returns the exit status.
func (h *httpShim) serve(handler http.Handler) int {
	header := frame.Header{Transport: frame.OverHTTP}
	if h.client != nil {
		header.Client = process.Child(h.client.cmd.Process.Pid)
	}
	if h.opts.Listener == nil && loopback.IsOpen(h.listener.Addr()) {
		warnf("anyone who can reach %s can send requests through this shim", h.listener.Addr())
	}

	var sessions []ender
	for _, t := range h.targets {
		sessions = append(sessions, t.startRecording(header, h.opts))
	}
	server := newHTTPServer(handler)
	go func() { _ = server.Serve(h.listener) }() // it ends when it is closed

	exit := h.awaitExit()
	shutDown(server, sessions, exit, h.signals)
	return exit.Code
}

// ender is a session that may or may not have been opened.
type ender interface {
	close(exit *frame.Exit, signals <-chan os.Signal)
}

// shutDown stops a server, and ends its sessions.
func shutDown(server *http.Server, sessions []ender, exit *frame.Exit, signals <-chan os.Signal) {
	grace, cancel := context.WithTimeout(context.Background(), shutdownGrace)
	defer cancel()
	_ = server.Shutdown(grace)

	// The sessions end before the open streams are cut, which would be recorded as the clients' doing.
	var closing sync.WaitGroup
	for _, s := range sessions {
		closing.Go(func() { s.close(exit, signals) })
	}
	closing.Wait()
	_ = server.Close()
}

func (h *httpShim) awaitExit() *frame.Exit {
	switch {
	case h.client != nil:
		return clientExit(h.client.wait(h.signals))
	case h.opts.Stop != nil:
		<-h.opts.Stop
		return &frame.Exit{}
	default:
		return &frame.Exit{Received: signalName(awaitStop(h.signals))}
	}
}

// clientExit is how the sessions end when their client has. A signal that killed it would be taken for the server's.
func clientExit(exit *frame.Exit) *frame.Exit {
	return &frame.Exit{Code: exit.Code, Received: exit.Received, Interrupted: exit.Interrupted}
}

// connectionKey is the context key for the number of a request's connection.
type connectionKey struct{}

// connections counts those of all servers in this process.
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
		Handler:                      handler,
		Protocols:                    protocols,
		ReadHeaderTimeout:            time.Minute,
		ErrorLog:                     discardLog,
		DisableGeneralOptionsHandler: true,
		ConnContext: func(ctx context.Context, _ net.Conn) context.Context {
			return context.WithValue(ctx, connectionKey{}, connections.Add(1))
		},
	}
}
