package shim

import (
	"bufio"
	"context"
	"crypto/tls"
	"encoding/base64"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/net/proxy"
)

// tunnel carries a connection to a host that is no target, unread.
func (p *forwardProxy) tunnel(w http.ResponseWriter, req *http.Request) {
	ctx, cancel := context.WithTimeout(req.Context(), 30*time.Second)
	defer cancel()
	server, err := p.dial(ctx, req.Host)
	if err != nil {
		http.Error(w, "mcpotel: "+err.Error(), http.StatusBadGateway)
		return
	}
	defer server.Close()
	client, err := acceptTunnel(w)
	if err != nil {
		return
	}
	defer client.Close()
	var sending sync.WaitGroup
	sending.Go(func() { pipe(server, client) })
	pipe(client, server)
	sending.Wait()
}

// pipe passes the end of one direction on, and ends both if it breaks.
func pipe(dst, src *tunnelConn) {
	_, err := io.Copy(dst, src)
	if half, ok := dst.Conn.(interface{ CloseWrite() error }); err != nil || !ok || half.CloseWrite() != nil {
		_, _ = dst.Close(), src.Close()
	}
}

// tunnelConn is a connection of which some bytes may have been read along with an HTTP head.
type tunnelConn struct {
	net.Conn
	in io.Reader
}

func (t *tunnelConn) Read(p []byte) (int, error) { return t.in.Read(p) }

func acceptTunnel(w http.ResponseWriter) (*tunnelConn, error) {
	conn, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		http.Error(w, "mcpotel: CONNECT needs HTTP/1.1", http.StatusHTTPVersionNotSupported)
		return nil, err
	}
	if _, err := io.WriteString(conn, "HTTP/1.1 200 Connection established\r\n\r\n"); err != nil {
		_ = conn.Close()
		return nil, err
	}
	return &tunnelConn{conn, io.MultiReader(io.LimitReader(buffered, int64(buffered.Reader.Buffered())), conn)}, nil
}

// nextProxy is the proxy that the environment names, unless that is this one, as in a shell that has its settings.
func (p *forwardProxy) nextProxy(to *url.URL) (*url.URL, error) {
	next, err := http.ProxyFromEnvironment(&http.Request{URL: to})
	if err != nil {
		return nil, fmt.Errorf("HTTPS_PROXY is not a URL")
	}
	if next != nil && next.Port() == strconv.Itoa(p.address.(*net.TCPAddr).Port) && (next.Hostname() == "localhost" || net.ParseIP(next.Hostname()).IsLoopback()) {
		return nil, nil
	}
	return next, nil
}

func (p *forwardProxy) dial(ctx context.Context, host string) (*tunnelConn, error) {
	next, err := p.nextProxy(&url.URL{Scheme: "https", Host: host})
	if err != nil {
		return nil, err
	}
	var dialer proxy.ContextDialer = new(net.Dialer)
	address := host
	switch {
	case next == nil:
	case strings.HasPrefix(next.Scheme, "socks5"):
		socks, err := proxy.FromURL(next, proxy.Direct)
		if err != nil {
			return nil, err
		}
		dialer, next = socks.(proxy.ContextDialer), nil
	case next.Scheme == "https":
		dialer, address = new(tls.Dialer), hostPort(next)
	default:
		address = hostPort(next)
	}
	conn, err := dialer.DialContext(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	if next == nil {
		return &tunnelConn{conn, conn}, nil
	}
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	in, err := connect(conn, host, next.User)
	if err != nil {
		_ = conn.Close()
		return nil, fmt.Errorf("the proxy %s: %w", next.Host, err)
	}
	return &tunnelConn{conn, in}, nil
}

// connect asks another proxy for a tunnel.
func connect(conn net.Conn, host string, user *url.Userinfo) (io.Reader, error) {
	req := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: host}, Host: host, Header: http.Header{}}
	if user != nil {
		password, _ := user.Password()
		req.Header.Set("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password)))
	}
	if err := req.Write(conn); err != nil {
		return nil, err
	}
	in := bufio.NewReader(conn)
	resp, err := http.ReadResponse(in, req) //nolint:bodyclose // what follows is the tunnel
	if err == nil && resp.StatusCode/100 != 2 {
		err = fmt.Errorf("refused the tunnel with status %d", resp.StatusCode)
	}
	return in, err
}
