package shim

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestOnlyTheTargetsLoseTheirExemption(t *testing.T) {
	for _, test := range []struct{ target, noProxy, want string }{
		{target: "https://mcp.corp.test", noProxy: "localhost,.corp.test, wiki.test", want: "localhost,wiki.test"},
		{target: "https://corp.test", noProxy: ".corp.test,corp.test:443,corp.test:80", want: "corp.test:80"},
		{target: "http://10.1.2.3/mcp", noProxy: "10.0.0.0/8,11.0.0.0/8", want: "11.0.0.0/8"},
		{target: "http://127.0.0.1:3000", noProxy: "localhost,::1,[::1]:3000,127.0.0.0/8,a.test", want: "a.test"},
		{target: "http://localhost:3000", noProxy: "*", want: ""},
		{target: "https://mcp.test", noProxy: "*", want: ""},
		{target: "https://mcp.test", noProxy: "localhost,127.0.0.1,xmcp.test", want: "localhost,127.0.0.1,xmcp.test"},
		{target: "https://mcp.test", noProxy: "", want: ""},
	} {
		rest, changed := withoutExemptions(test.noProxy, []*target{newTestTarget(t, test.target)})
		require.Equal(t, test.want, rest, "%+v", test)
		require.Equal(t, test.want != test.noProxy, changed, "%+v", test)
	}
}

func TestTheNextProxyIsTheUsers(t *testing.T) {
	both := proxyHabit{takesHTTP: true}
	either := proxyHabit{takesHTTP: true, either: true}
	for _, test := range []struct {
		env       string
		habit     proxyHabit
		url, want string
	}{
		{env: "", url: "https://api.test", want: ""},
		{env: "https_proxy=s.test", url: "https://api.test", want: "http://s.test"},
		{env: "HTTPS_PROXY=s.test NO_PROXY=api.test", url: "https://api.test", want: ""},
		{env: "HTTPS_PROXY=s.test NO_PROXY=a.test no_proxy=api.test", url: "https://api.test", want: ""},
		{env: "HTTP_PROXY=p.test", url: "https://api.test", want: ""},
		{env: "HTTP_PROXY=p.test", habit: either, url: "https://api.test", want: "http://p.test"},
		{env: "HTTPS_PROXY=s.test", habit: either, url: "http://api.test", want: "http://s.test"},
		{env: "ALL_PROXY=socks5://a.test", url: "https://api.test", want: "socks5://a.test"},
		{env: "HTTPS_PROXY=s.test", url: "http://api.test", want: "http://s.test"},
		{env: "HTTPS_PROXY=s.test", url: "http://localhost:11434", want: ""},
		{env: "HTTPS_PROXY=s.test", habit: both, url: "http://api.test", want: ""},
		{env: "HTTPS_PROXY=s.test HTTP_PROXY=p.test", habit: both, url: "http://api.test", want: "http://p.test"},
	} {
		for _, name := range []string{"HTTPS_PROXY", "HTTP_PROXY", "ALL_PROXY", "NO_PROXY"} {
			for _, v := range inBothCases(name, "") {
				t.Setenv(v.name, v.value)
			}
		}
		for variable := range strings.FieldsSeq(test.env) {
			name, value, _ := strings.Cut(variable, "=")
			t.Setenv(name, value)
		}

		next, err := userProxies(test.habit).ProxyFunc()(mustParse(t, test.url))
		require.NoError(t, err)
		got := ""
		if next != nil {
			got = next.String()
		}
		require.Equal(t, test.want, got, "%+v", test)
	}
}
