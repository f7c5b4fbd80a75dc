package shim

import (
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
