package shim

import (
	"bufio"
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"golang.org/x/net/proxy"
)

const tunnelDialTimeout = 30 * time.Second

// tunnelConn is a connection of which some bytes may have been read along with an HTTP head.
type tunnelConn struct {
	net.Conn
	// in reads those bytes, and then the connection.
	in io.Reader
	// to is the host and port that a client asked for. It is "" on the server's side.
	to tunnelAddr
}

// tunnelAddr is the far end of a tunnel.
type tunnelAddr string

func (tunnelAddr) Network() string  { return "tcp" }
func (a tunnelAddr) String() string { return string(a) }

// LocalAddr is how the inner server's handler learns where the client meant its connection to go.
func (t *tunnelConn) LocalAddr() net.Addr {
	if t.to != "" {
		return t.to
	}
	return t.Conn.LocalAddr()
}

func (t *tunnelConn) Read(p []byte) (int, error) { return t.in.Read(p) }

// closeWrite tells the other end that no more will be sent, and leaves the way back open.
func (t *tunnelConn) closeWrite() error {
	if conn, ok := t.Conn.(interface{ CloseWrite() error }); ok {
		return conn.CloseWrite()
	}
	return errors.ErrUnsupported
}

// tunnel carries a connection to a host that is no target, unread.
func (p *forwardProxy) tunnel(w http.ResponseWriter, req *http.Request) {
	ctx, cancel := context.WithTimeout(req.Context(), tunnelDialTimeout)
	defer cancel()
	server, err := p.dial(ctx, req.Host)
	if err != nil {
		http.Error(w, "mcpotel: "+err.Error(), http.StatusBadGateway)
		return
	}
	defer server.Close()

	client, err := acceptTunnel(w, req)
	if err != nil {
		return
	}
	defer client.Close()

	var sending sync.WaitGroup
	sending.Go(func() { copyOneWay(server, client) })
	copyOneWay(client, server)
	sending.Wait()
}

// copyOneWay copies one direction of a tunnel and passes its end on. If that fails, it ends both directions.
func copyOneWay(dst, src *tunnelConn) {
	_, err := io.Copy(dst, src)
	if err == nil {
		err = dst.closeWrite()
	}
	if err != nil {
		_ = dst.Close()
		_ = src.Close()
	}
}

// acceptTunnel answers a CONNECT request, and takes over its connection.
func acceptTunnel(w http.ResponseWriter, req *http.Request) (*tunnelConn, error) {
	conn, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		http.Error(w, "mcpotel: CONNECT needs HTTP/1.1", http.StatusHTTPVersionNotSupported)
		return nil, err
	}
	if _, err := io.WriteString(conn, "HTTP/1.1 200 Connection established\r\n\r\n"); err != nil {
		_ = conn.Close()
		return nil, err
	}

	readAhead := io.LimitReader(buffered, int64(buffered.Reader.Buffered()))
	return &tunnelConn{Conn: conn, in: io.MultiReader(readAhead, conn), to: tunnelAddr(req.Host)}, nil
}

// dial connects to host, through the next proxy if there is one.
func (p *forwardProxy) dial(ctx context.Context, host string) (*tunnelConn, error) {
	to := &url.URL{Scheme: "https", Host: host}
	if to.Port() == "80" {
		to.Scheme = "http" // Node.js asks for a tunnel for plain requests too
	}
	next, err := p.nextProxy(to)
	if err != nil {
		return nil, err
	}

	switch {
	case next == nil:
		return dialWith(ctx, new(net.Dialer), host)
	case strings.HasPrefix(next.Scheme, "socks5"):
		socks, err := proxy.FromURL(next, proxy.Direct)
		if err != nil {
			return nil, err
		}
		return dialWith(ctx, socks.(proxy.ContextDialer), host)
	default:
		return dialThroughHTTPProxy(ctx, next, host)
	}
}

func dialWith(ctx context.Context, dialer proxy.ContextDialer, address string) (*tunnelConn, error) {
	conn, err := dialer.DialContext(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	return &tunnelConn{Conn: conn, in: conn}, nil
}

func dialThroughHTTPProxy(ctx context.Context, next *url.URL, host string) (*tunnelConn, error) {
	var dialer proxy.ContextDialer = new(net.Dialer)
	if next.Scheme == "https" {
		dialer = new(tls.Dialer)
	}
	conn, err := dialer.DialContext(ctx, "tcp", hostPort(next))
	if err != nil {
		return nil, err
	}

	// Closing the connection is what ends the wait for the proxy's answer.
	keepOpen := context.AfterFunc(ctx, func() { _ = conn.Close() })
	defer keepOpen()

	in, err := requestTunnel(conn, host, next.User)
	if err != nil {
		_ = conn.Close()
		return nil, fmt.Errorf("the proxy %s: %w", next.Host, err)
	}
	return &tunnelConn{Conn: conn, in: in}, nil
}

// requestTunnel sends CONNECT to another proxy, and returns the reader of what follows its answer.
func requestTunnel(conn net.Conn, host string, user *url.Userinfo) (io.Reader, error) {
	req := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: host}, Host: host, Header: http.Header{}}
	if user != nil {
		password, _ := user.Password()
		basic := base64.StdEncoding.EncodeToString([]byte(user.Username() + ":" + password))
		req.Header.Set("Proxy-Authorization", "Basic "+basic)
	}
	if err := req.Write(conn); err != nil {
		return nil, err
	}

	in := bufio.NewReader(conn)
	resp, err := http.ReadResponse(in, req) //nolint:bodyclose // what follows is the tunnel
	if err != nil {
		return nil, err
	}
	if resp.StatusCode < http.StatusOK || resp.StatusCode >= http.StatusMultipleChoices {
		return nil, fmt.Errorf("refused the tunnel with status %d", resp.StatusCode)
	}
	return in, nil
}
