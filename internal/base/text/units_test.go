package text

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestDuration(t *testing.T) {
	for given, want := range map[time.Duration]string{
		0:                        "0s",
		545_400:                  "545µs",
		1_234_567:                "1.2ms",
		12_345_678:               "12ms",
		123_456_789:              "123ms",
		1_234_567_890:            "1.2s",
		10400 * time.Millisecond: "10s",
		64400 * time.Millisecond: "1m4s",
	} {
		require.Equal(t, want, Duration(given))
	}
	require.Equal(t, "1.5s", Millis(1500))
}

func TestSize(t *testing.T) {
	for given, want := range map[int64]string{
		0:        "0 B",
		1023:     "1023 B",
		1024:     "1 KiB",
		1536:     "1.5 KiB",
		32 << 20: "32 MiB",
		5 << 29:  "2.5 GiB",
	} {
		require.Equal(t, want, Size(given))
	}
}

func TestCount(t *testing.T) {
	require.Equal(t, "0 calls", Count(0, "call"))
	require.Equal(t, "1 call", Count(1, "call"))
	require.Equal(t, "2 calls", Count(int64(2), "call"))
}
