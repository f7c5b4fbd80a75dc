package shim

import (
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestShortSecretsAreMaskedOnlyInErrors(t *testing.T) {
	const never = 0
	for name, test := range map[string]struct {
		add func(k *secrets, value string)
		// These are the lengths from which the secret is masked.
		inError, elsewhere int
	}{
		"credential": {add: func(k *secrets, v string) { k.credentials = []string{v} }, inError: 6, elsewhere: 12},
		"session id": {add: func(k *secrets, v string) { k.sessionIDs = []string{v} }, inError: 8, elsewhere: 20},
		"issued id":  {add: func(k *secrets, v string) { k.issuedSessionID.Store(&v) }, inError: 8, elsewhere: 20},
		"query":      {add: func(k *secrets, v string) { k.queryValues = []string{v} }, inError: 8, elsewhere: never},
	} {
		t.Run(name, func(t *testing.T) {
			shortestMasked := func(kind textKind) int {
				for size := 1; size < 40; size++ {
					var k secrets
					value := strings.Repeat("x", size)
					test.add(&k, value)
					if masked, found := k.mask("<"+value+">", kind); found {
						require.Equal(t, "<[redacted]>", masked)
						return size
					}
				}
				return never
			}
			require.Equal(t, test.inError, shortestMasked(errorText))
			require.Equal(t, test.elsewhere, shortestMasked(ordinaryText))
		})
	}
}

func TestWordsOfATargetAreMaskedByTheKindOfText(t *testing.T) {
	t.Setenv("API_TOKEN", "fromShell")
	u := &url.URL{Host: "v1.test", Path: "/v1/list/hunter2pass/123456789012/fromShell"}
	k := newURLSecrets(u, []string{"v1", "list", "hunter2pass", "123456789012"})

	for _, test := range []struct {
		kind        textKind
		given, want string
	}{
		{kind: ordinaryText, given: "tools/list 123456789012 hunter2pass", want: "tools/list 123456789012 [redacted]"},
		{kind: addressText, given: "http://v1/v1/v12/fromShell", want: "http://v1/[redacted]/v12/[redacted]"},
		{kind: errorText, given: "v1 refuses fromShell at /list.", want: "v1 refuses [redacted] at /[redacted]."},
	} {
		require.Equal(t, test.want, k.mask(test.given, test.kind))
	}
}
