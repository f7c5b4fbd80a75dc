package secret

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestWords(t *testing.T) {
	for _, name := range []string{"apiKey", "APIKey", "API_KEY", "--api-key", "Api key 2"} {
		require.Equal(t, []string{"api", "key"}, Words(name), name)
	}
	require.Empty(t, Words("42"))
}

func TestTheThreeTestsOfAName(t *testing.T) {
	type verdicts struct{ name, key, field bool }
	all := verdicts{name: true, key: true, field: true}

	for name, want := range map[string]verdicts{
		"password":      all,
		"access_token":  all,
		"apiKey":        all,
		"PGPASSWORD":    {name: true, key: true},
		"STRIPE_KEY":    {name: true, key: true},
		"license_key":   {name: true, key: true},
		"api_keys":      {name: true, key: true},
		"--tokens":      {name: true, key: true},
		"Cookie":        {name: true, key: true},
		"project_key":   {name: true},
		"cvv":           {key: true, field: true},
		"Card number":   {key: true, field: true},
		"pin_code":      {field: true},
		"key":           {},
		"page_token":    {},
		"max_tokens":    {},
		"token-file":    {},
		"password_hint": {},
		"":              {},
	} {
		require.Equal(t, want, verdicts{name: IsName(name), key: IsKey(name), field: IsField(name)}, name)
		require.Equal(t, want.key, IsKey(name), "%s, from the cache", name)
	}
}

func TestIsExample(t *testing.T) {
	for keyword, want := range map[string]bool{"default": true, "const": true, "examples": true, "description": false} {
		require.Equal(t, want, IsExample(keyword), keyword)
	}
}
