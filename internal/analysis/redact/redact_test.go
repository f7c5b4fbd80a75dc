package redact

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

const token = "ghp_0123456789abcdefghij"

func scrubber(t testing.TB) *Scrubber {
	s, err := New(Rules{Keys: []string{"tax_id"}, Paths: []string{`$..people[?@.vip==true].name`}, Patterns: []string{`ACME-\d+`}})
	require.NoError(t, err)
	return s
}

// In each case, what is between « and » is masked, and every other byte stays.
func TestMessages(t *testing.T) {
	for _, marked := range []string{
		` { "a" : 1.0, "password":"«x»", "apiKey" : ["«x»"], "taxId": "«x»", "max_tokens":5, "cache_key":"k", "nextPageToken":"n", "token_count":"3" }`,
		`{"text":"\u00e9<\/b> \ud83d\ude00 «` + token + `»\n\u0026 «ACME-12» \t"}`,
		`{"text":"{\"user\": \"\u00e9\", \"client_secret\": \"«x»\"}"}`,
		`{"text":"export OPENAI_KEY=«abc» and Authorization: Bearer «a.b.c»"}`,
		`{"url":"https://«u:p»@h.test/s?q=cats&access_token=«x»&sig=«y»"}`,
		`{"headers":[{"name":"X-Api-Key","value":"«x»"},{"name":"Accept","value":"y"}],"credentials":{"user":"«x»"},"auth":{"type":"oauth"}}`,
		`{"people":[{"vip":true,"name":"«Ann»"},{"vip":false,"name":"Bob"}]}`,
		`{"echo":"you said «hunter22»","password":"«hunter22»"}`,
		`{"jsonrpc":"2.0","id":"ACME-1","result":{"tools":[{"description":"Pass api_key: your key","inputSchema":{"type":"object","properties":{"password":{"default":"x"},"tax_id":{}}}}]}}`,
		`[{"jsonrpc":"2.0","result":{"action":"accept","content":{"slot":"«noon»"}}},{"jsonrpc":"2.0","result":{"content":[{"text":"noon"}]}}]`,
		`{"jsonrpc":"2.0","result":{"tools":[{"inputSchema":{"default":"pg://«u:p»@db","examples":["«` + token + `»"]}}]}}`,
		`{"jsonrpc":"2.0","params":{"name":"drop_hunter22","arguments":{"inputSchema":{"type":"pg","password":"«hunter22»"},"«` + token + `»":1}}}`,
		`no JSON: tax_id=«12» password: «x»`,
	} {
		want := marked
		for strings.Contains(want, "«") {
			before, rest, _ := strings.Cut(want, "«")
			_, after, _ := strings.Cut(rest, "»")
			want = before + "[redacted]" + after
		}
		require.Equal(t, want, scrubber(t).Message(strings.NewReplacer("«", "", "»", "").Replace(marked)))
		require.Equal(t, want, scrubber(t).Message(want), "a second time")
	}
}

func FuzzMessage(f *testing.F) {
	f.Add(`{"a":["\u00e9 password=x", {"token":"{\"a\":1}"}],"result":{"action":"a","content":1}}`)
	f.Fuzz(func(t *testing.T, raw string) {
		if scrubbed := scrubber(t).Message(raw); isJSON(raw) {
			require.True(t, gjson.Valid(scrubbed), scrubbed)
		}
	})
}
