package loopback

import (
	"net"
	"net/http"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
)

func listen(t *testing.T, address, usual string) *net.TCPAddr {
	t.Helper()
	listener, err := Listen(address, usual)
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	return listener.Addr().(*net.TCPAddr)
}

func TestListenBindsLoopback(t *testing.T) {
	for _, address := range []string{"", "0", ":0", "127.0.0.1:0"} {
		require.Equal(t, "127.0.0.1", listen(t, address, ":0").IP.String(), address)
	}
}

func TestListenOnATakenPort(t *testing.T) {
	taken := listen(t, "0", "")

	other := listen(t, "", taken.String())
	require.NotEqual(t, taken.Port, other.Port, "the usual port gives way to a free one")

	port := strconv.Itoa(taken.Port)
	_, err := Listen(port, "")
	require.ErrorContains(t, err, "cannot listen on "+port+": bind: ")
}

func TestAddresses(t *testing.T) {
	tests := []struct {
		ip, dialable string
		open         bool
	}{
		{ip: "127.0.0.1", dialable: "127.0.0.1:80"},
		{ip: "::1", dialable: "[::1]:80"},
		{ip: "0.0.0.0", dialable: "127.0.0.1:80", open: true},
		{ip: "::", dialable: "127.0.0.1:80", open: true},
		{ip: "192.0.2.1", dialable: "192.0.2.1:80", open: true},
	}
	for _, test := range tests {
		addr := &net.TCPAddr{IP: net.ParseIP(test.ip), Port: 80}
		require.Equal(t, test.dialable, Dialable(addr))
		require.Equal(t, test.open, IsOpen(addr), test.ip)
	}
}

func TestAdmit(t *testing.T) {
	tests := []struct {
		name    string
		host    string
		origins []string
		wantErr string
	}{
		{name: "localhost", host: "LocalHost:80"},
		{name: "any address", host: "192.0.2.1:80"},
		{name: "an allowed name", host: "DEV.test:81"},
		{name: "trusted pages", host: "[::1]:80", origins: []string{"http://127.0.0.1:3000", "https://dev.test"}},
		{
			name: "another name", host: "other.test",
			wantErr: `refused a request for the host "other.test"; --allow-host "other.test" accepts it`,
		},
		{
			name: "a page at another address", host: "localhost", origins: []string{"http://localhost", "http://192.0.2.1"},
			wantErr: `refused a request from a page on "192.0.2.1"; --allow-host "192.0.2.1" accepts it`,
		},
		{
			name: "a page without an origin", host: "localhost", origins: []string{"null"},
			wantErr: `refused a request from a page on "null"; --allow-host "null" accepts it`,
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			req := &http.Request{Host: test.host, Header: http.Header{"Origin": test.origins}}
			err := Admit(req, []string{"dev.test:8080"})
			if test.wantErr == "" {
				require.NoError(t, err)
			} else {
				require.EqualError(t, err, test.wantErr)
			}
		})
	}
}
