package hosts

import (
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"sync"

	"github.com/stretchr/testify/assert"
)

// fence gives the user's programs a proxy that reaches only loopback, and fails the test if it is asked for more.
func (u *user) fence() {
	var mu sync.Mutex
	var asked []string
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodConnect && r.URL.Hostname() == "127.0.0.1" {
			tunnel(w, r.URL.Host)
			return
		}
		mu.Lock()
		defer mu.Unlock()
		asked = append(asked, r.Method+" "+r.RequestURI)
		http.Error(w, "the tests allow no address but loopback", http.StatusForbidden)
	}))
	u.t.Cleanup(func() {
		proxy.Close()
		assert.Empty(u.t, asked, "a host tried to leave this machine; turn that off in its settings")
	})

	for _, name := range []string{"HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy"} {
		u.env = append(u.env, name+"="+proxy.URL)
	}
	u.env = append(u.env, "NO_PROXY=127.0.0.1", "no_proxy=127.0.0.1")
}

// tunnel answers a CONNECT, for a host that cannot be given NO_PROXY.
func tunnel(w http.ResponseWriter, address string) {
	server, err := net.Dial("tcp", address)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
		return
	}
	defer server.Close()
	client, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer client.Close()

	_, _ = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n")
	go func() {
		_, _ = io.Copy(server, buffered)
		_ = server.Close()
	}()
	_, _ = io.Copy(client, server)
}
