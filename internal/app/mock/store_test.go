package mock

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"math"
	"strings"
	"testing"

	"github.com/cespare/xxhash/v2"
	"github.com/stretchr/testify/require"

	"github.com/mcpotel/mcpotel/internal/dev/testkit"
	"github.com/mcpotel/mcpotel/internal/wire/frame"
)

// lookalike returns an answer to request 2 whose hash has the same low 16 bits as that of message.
func lookalike(message string) string {
	want := uint16(xxhash.Sum64String(message))
	for n := 0; ; n++ {
		other := fmt.Sprintf(`{"jsonrpc":"2.0","id":2,"result":{"n":%d}}`, n)
		if uint16(xxhash.Sum64String(other)) == want {
			return other
		}
	}
}

func gzipped(t *testing.T, content string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err := io.WriteString(w, content)
	require.NoError(t, err)
	require.NoError(t, w.Close())
	return packed.String()
}

func TestEachMessageOfABatchIsFoundExactly(t *testing.T) {
	first := `{"jsonrpc":"2.0","id":1,"result":{"first":true}}`
	second := lookalike(first)
	const requests = `> [{~"id":1,"method":"a"},{~"id":2,"method":"b"}]` + "\n"
	batch := testkit.Recording(t, requests+"< ["+first+","+second+"]")

	for name, content := range map[string]string{
		"a batch":                 batch,
		"a compressed batch":      gzipped(t, batch),
		"messages glued together": testkit.Recording(t, requests+"< "+first+second),
	} {
		t.Run(name, func(t *testing.T) {
			m := openFile(t, save(t, content), Options{})
			output, _ := m.serve(`{~"id":2,"method":"b"}` + "\n" + `{~"id":1,"method":"a"}`)
			requireLines(t, second+"\n"+first, output)
		})
	}
}

func TestAChangedRecordingIsNotServed(t *testing.T) {
	content := testkit.Recording(t, `
		> {~"id":1,"method":"a"}
		< {~"id":1,"result":{"color":"red"}}`)

	for name, changed := range map[string]string{
		"other bytes in the same place": strings.Replace(content, "red", "tan", 1),
		"cut short":                     content[:len(content)-10],
	} {
		t.Run(name, func(t *testing.T) {
			m := openFile(t, save(t, content), Options{})
			testkit.Write(t, m.path, changed)

			output, _ := m.serve(`{~"id":1,"method":"a"}`)
			require.Contains(t, output, `"code":-32603`)
			require.Contains(t, output, "has changed since it was opened")
		})
	}
}

func TestFrameNumbersPast32BitsKeepTheirOrder(t *testing.T) {
	entries := testkit.Entries(t, testkit.Recording(t, `
		> {~"id":1,"method":"a"}
		< {~"method":"notifications/message"}
		< {~"id":1,"result":{}}`))

	// The notification is the last frame whose number fits in 32 bits.
	var content []byte
	for _, e := range entries {
		if e.Frame.Kind == frame.Message {
			e.Frame.Seq += math.MaxUint32 - 3
		}
		if e.Frame.Dir == frame.ToClient && strings.Contains(e.Frame.Body, "result") {
			e.Frame.Seq++
		}
		if e.IsFrame() {
			content = append(frame.Append(content, &e.Frame), '\n')
		}
	}

	output, _ := openFile(t, save(t, string(content)), Options{}).serve(`{~"id":1,"method":"a"}`)
	requireLines(t, `
		{~"method":"notifications/message"}
		{~"id":1,"result":{}}`, output)
}

func TestLineSizeDoesNotWrap(t *testing.T) {
	size, err := lineSize(math.MaxUint32)
	require.NoError(t, err)
	require.Equal(t, uint32(math.MaxUint32), size)

	_, err = lineSize(math.MaxUint32 + 1)
	require.EqualError(t, err, "a line of 4294967296 bytes is too long to serve")
}
