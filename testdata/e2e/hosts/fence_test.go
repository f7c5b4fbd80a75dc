package hosts

import (
	"net/http"
	"net/http/httptest"
	"sync"

	"github.com/stretchr/testify/assert"
)

// fence gives the user's programs a proxy for all but loopback. It forwards nothing, and fails the test if it is asked to.
func (u *user) fence() {
	var mu sync.Mutex
	var asked []string
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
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
