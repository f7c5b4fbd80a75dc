package mcploopprocessor

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// causesOf reads two outputs of one check, in which # stands for a number that differs between them.
func causesOf(output string) (earlier, later *step) {
	run := func(number string) *step {
		return &step{attempt: attempt{exact: 1}, outcome: outcome{cause: causeInOutput(strings.ReplaceAll(output, "#", number), false)}}
	}
	return run("41"), run("57")
}

func TestDetailThatIsIncidentalToAFailure(t *testing.T) {
	for _, output := range []string{
		"panic: nil map\ngoroutine # [running]:\nmain.add(0xc0000#a0)\n\t/app/add.go:# +0x#",
		"\x1b[31mFAIL\x1b[39m a.test.ts\n\x1b[36m ❯ a.test.ts:\x1b[2m#:5\x1b[22m\n\x1b[90m  #|\x1b[39m expect(a).toBe(1)",
		"thread 'total' (1#) panicked at src/lib.rs:#:9:\nassertion failed",
		"Failure/Error: expect(cart).to be_empty\nRandomized with seed #",
		"Error: expect(locator).toBeVisible() failed\n# × locator resolved to <div>",
		"/app/a.js\n  #:5  error  'x' is never used  no-unused-vars\n✖ 1 problem (1 error, 0 warnings)",
		"Traceback (most recent call last):\nFile \"a.py\", line #, in f\nKeyError: 'id'",
		"log: request # served\nok  \tshop/cart\t0.#s\n--- FAIL: TestA (0.#s)",
	} {
		require.True(t, sharesCause(causesOf(output)), output)
	}
}

func TestDetailThatIsProgress(t *testing.T) {
	for _, output := range []string{
		"--- FAIL: TestSum\nsum_test.go:9: got #, want 60",
		"/app/a.js\n  3:5  error  'x#' is never used  no-unused-vars\n✖ 1 problem (1 error, 0 warnings)",
		"FAIL a.test.js\n" + strings.Repeat("unchanged: true,\n", 12) + "+ field#: 1,",
	} {
		require.False(t, sharesCause(causesOf(output)), output)
	}

	earlier, later := causesOf("")
	earlier.cause = causeInOutput(strings.Repeat("a.ts(1,1): error TS2554: Expected 2 arguments.\n", 6), false)
	later.cause = causeInOutput(strings.Repeat("a.ts(1,1): error TS2554: Expected 2 arguments.\n", 5), false)
	require.False(t, sharesCause(earlier, later), "one error less of a kind")
}
