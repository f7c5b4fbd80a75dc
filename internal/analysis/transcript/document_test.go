package transcript_test

import (
	"bytes"
	"encoding/json"
	"io"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mcpotel/mcpotel/internal/analysis/transcript"
	"github.com/mcpotel/mcpotel/internal/base/lines"
	"github.com/mcpotel/mcpotel/internal/dev/testkit"
	"github.com/mcpotel/mcpotel/internal/model/attr"
)

func twoCallDocument() string {
	return geminiDocument(geminiResponse("m1", 1, geminiRead("c1", 2)), geminiResponse("m2", 3, geminiRead("c2", 4)))
}

func TestDocumentReadsTheSameHoweverItIsLaidOut(t *testing.T) {
	plain := twoCallDocument()
	var indented bytes.Buffer
	require.NoError(t, json.Indent(&indented, []byte(plain), "", "  "))
	var members map[string]any
	require.NoError(t, json.Unmarshal([]byte(plain), &members))
	sorted, err := json.Marshal(members)
	require.NoError(t, err)

	for name, test := range map[string]struct {
		text  string
		lines []int64
	}{
		"a message to a line": {text: plain, lines: []int64{3, 4}},
		"with CRLF and a BOM": {text: "\ufeff" + strings.ReplaceAll(plain, "\n", "\r\n"), lines: []int64{3, 4}},
		"with CR":             {text: strings.ReplaceAll(plain, "\n", "\r"), lines: []int64{3, 4}},
		"after some words":    {text: "Exporting\n" + plain, lines: []int64{4, 5}},
		"indented":            {text: indented.String(), lines: []int64{7, 42}},
		"sorted, on one line": {text: string(sorted), lines: []int64{2, 3}},
	} {
		t.Run(name, func(t *testing.T) {
			got := read(t, test.text)
			require.Empty(t, got.findings())
			require.EqualValues(t, 230, got.tokens().Total())

			var found []int64
			for _, span := range got.ofKind(attr.KindCall) {
				require.Equal(t, `{"a":1}`, span.Arguments())
				require.Equal(t, "g1", span.Conversation())
				found = append(found, span.Lines().First)
			}
			require.Equal(t, test.lines, found)
		})
	}
}

func TestDamagedDocumentGivesItsWholeMessages(t *testing.T) {
	whole := twoCallDocument()
	start, _, _ := strings.Cut(whole, `"c2"`)
	for name, test := range map[string]struct {
		text, why string
		calls     int
	}{
		"cut in a message":  {text: start, why: "cut short", calls: 1},
		"cut after them":    {text: strings.TrimSuffix(whole, "]}\n"), why: "cut short", calls: 2},
		"a message is bad":  {text: strings.Replace(whole, `"c1"`, `c1`, 1), why: "not JSON", calls: 1},
		"another one after": {text: whole + whole, why: "after the end of the document", calls: 2},
	} {
		t.Run(name, func(t *testing.T) {
			got := read(t, test.text)
			require.Len(t, got.calls(), test.calls)
			require.Len(t, got.findings(), 1)
			require.Contains(t, got.findings()[0], test.why)
		})
	}
}

// spaces never ends.
type spaces struct{}

func (spaces) Read(p []byte) (int, error) { return copy(p, bytes.Repeat([]byte(" "), len(p))), nil }

func TestDocumentPastTheLimitIsRefused(t *testing.T) {
	src, err := lines.Decode(io.MultiReader(strings.NewReader(twoCallDocument()), spaces{}), "big.json", lines.Position{})
	require.NoError(t, err)

	var got collected
	err = transcript.NewHistory().NewReader(src.Name, identity(t, src.Head)).Read(src, got.add)
	require.ErrorContains(t, err, "big.json: this transcript is one JSON document of over 256 MiB")
	require.Empty(t, got)
}

func TestFollowerSendsEachSpanOfADocumentOnce(t *testing.T) {
	path := filepath.Join(t.TempDir(), "session-1.json")
	f := newFollower(t, path, transcript.FollowOptions{})
	restart := func() {
		stored := f.stored
		require.Empty(t, f.warned)
		f = newFollower(t, path, transcript.FollowOptions{})
		f.stored = stored
	}
	asked := geminiUser("m1", 0, "Go")
	called := geminiResponse("m2", 1, geminiRead("c1", 2))

	testkit.Write(t, path, geminiDocument(asked, geminiResponse("m2", 1)))
	require.Equal(t, []string{"chat pro"}, f.news())

	for _, size := range []int{0, 5, 200} {
		testkit.Write(t, path, geminiDocument(asked, called)[:size])
		require.Empty(t, f.news(), "it is being written")
	}
	testkit.Write(t, path, geminiDocument(asked, called))
	require.Equal(t, []string{"execute_tool read_file"}, f.news())

	restart()
	require.Empty(t, f.news())

	restart()
	rewound := geminiDocument(asked, geminiResponse("m3", 3, geminiRead("c2", 4)))
	testkit.Write(t, path, rewound)
	require.Equal(t, []string{"chat pro", "execute_tool read_file"}, f.news())

	makeOld(t, path)
	require.Equal(t, []string{"invoke_agent gemini-cli"}, f.news())
	restart()
	require.Empty(t, f.news())
}
