package mcpauthprocessor

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mcpotel/mcpotel/internal/dev/testkit"
	"github.com/mcpotel/mcpotel/internal/wire/frame"
)

func TestCovers(t *testing.T) {
	const address = "https://mcp.test/v1/mcp"
	wantByResource := map[string]bool{
		"https://mcp.test/v1/mcp":      true,
		"https://mcp.test/v1/mcp/":     true,
		"https://mcp.test/v1":          true,
		"HTTPS://MCP.test:443":         true,
		"https://mcp.test/v1/mc":       false,
		"https://mcp.test/v1/mcp/more": false,
		"https://mcp.test:8443":        false,
		"http://mcp.test":              false,
		"api":                          false,
		"://":                          false,
	}
	for resource, want := range wantByResource {
		require.Equal(t, want, covers(resource, address), resource)
	}
}

func TestRoughDuration(t *testing.T) {
	wantByDuration := map[time.Duration]string{
		time.Second:       "1 second",
		119 * time.Second: "119 seconds",
		2 * time.Minute:   "2 minutes",
		119 * time.Minute: "119 minutes",
		170 * time.Minute: "3 hours",
		49 * time.Hour:    "2 days",
	}
	for d, want := range wantByDuration {
		require.Equal(t, want, roughDuration(d))
	}
}

func TestDescribeGrant(t *testing.T) {
	now := testkit.Epoch
	tests := []struct {
		jwt  *frame.JWT
		want string
	}{
		{jwt: nil, want: "the token is opaque, so its scopes cannot be known"},
		{jwt: &frame.JWT{}, want: "the token does not list its scopes"},
		{jwt: &frame.JWT{Scopes: []string{}}, want: "the token has no scopes"},
		{jwt: &frame.JWT{Scopes: []string{"a", "b"}, Expires: now}, want: "the token has a b"},
		{jwt: &frame.JWT{Scopes: []string{"a"}, Expires: now.Add(time.Hour)}, want: "the token has a and 60 minutes left"},
	}
	for _, test := range tests {
		require.Equal(t, test.want, describeGrant(test.jwt, now))
	}
}

func TestValidate(t *testing.T) {
	require.NoError(t, createDefaultConfig().(*Config).Validate())

	spoilers := map[string]func(*Config){
		"retry_threshold": func(c *Config) { c.RetryThreshold = 1 },
		"max_sessions":    func(c *Config) { c.MaxSessions = 0 },
		"max_clients":     func(c *Config) { c.MaxClients = 0 },
	}
	for setting, spoil := range spoilers {
		cfg := createDefaultConfig().(*Config)
		spoil(cfg)
		require.ErrorContains(t, cfg.Validate(), setting)
	}
}
