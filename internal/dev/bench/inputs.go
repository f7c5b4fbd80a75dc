package main

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/mcpotel/mcpotel/internal/dev/bench/load"
)

var epoch = time.Date(2026, 1, 1, 9, 0, 0, 0, time.UTC)

func writeInput(name string, fill func(*bufio.Writer)) string {
	f := must(os.Create(filepath.Join(work, name)))
	w := bufio.NewWriterSize(f, 1<<20)
	fill(w)
	check(errors.Join(w.Flush(), f.Sync(), f.Close()))
	return f.Name()
}

// writeRecording has sessions that are all open at once, and take turns of 32 calls. Each result is 1 KB.
func writeRecording(sessions, calls int) string {
	return writeInput(fmt.Sprintf("recording-%d-%d.jsonl", sessions, calls), func(w *bufio.Writer) {
		seqs, text := make([]int, sessions), load.Text(1000)
		frame := func(s int, before, members string) {
			seqs[s]++
			at := epoch.Add(time.Duration(seqs[s]) * 1531 * time.Microsecond).Format(time.RFC3339Nano)
			fmt.Fprintf(w, `{%s"session":"%016x","seq":%d,"time":%q,%s}`+"\n", before, s+1, seqs[s], at, members)
		}
		say := func(s int, dir, message string) { frame(s, "", `"kind":"message","dir":"`+dir+`","message":`+message) }
		for s := range sessions {
			frame(s, `"format":"mcpotel","version":1,`, fmt.Sprintf(`"kind":"start","label":"files","transport":"stdio","command":["files"],"run":"agent-%d"`, s))
			say(s, "c2s", load.Initialize)
			say(s, "s2c", load.Welcome)
			say(s, "c2s", load.Initialized)
			// With a list, the arguments of each call are checked against a schema.
			say(s, "c2s", `{"jsonrpc":"2.0","id":"list","method":"tools/list"}`)
			say(s, "s2c", `{"jsonrpc":"2.0","id":"list","result":{"tools":[{"name":"read_file","description":"Reads a file.",`+
				`"inputSchema":{"type":"object","properties":{"path":{"type":"string"}},"required":["path"]}}]}}`)
		}
		for first := 1; first <= calls; first += 32 {
			for s := range sessions {
				for id := first; id < first+32 && id <= calls; id++ {
					say(s, "c2s", string(load.AppendCall(nil, id)))
					say(s, "s2c", string(load.AppendReply(nil, id, text)))
				}
			}
		}
		for s := range sessions {
			frame(s, "", `"kind":"end","code":0,"input_closed":true`)
		}
	})
}

// writeTranscript is one of Claude Code, which keeps each result twice. They are from 100 B to 16 KB.
func writeTranscript(size int) string {
	return writeInput(fmt.Sprint("transcript-", size, ".jsonl"), func(w *bufio.Writer) {
		written, lines := 0, 0
		line := func(kind, members string) {
			lines++
			written += must(fmt.Fprintf(w, `{"parentUuid":"00000000-0000-4000-8000-%012x","isSidechain":false,"userType":"external","cwd":"/home/dev/shop",`+
				`"sessionId":"5e551000-0000-4000-8000-000000000001","version":"2.1.0","gitBranch":"main","type":%q,%s,"uuid":"00000000-0000-4000-8000-%012x","timestamp":%q}`+"\n",
				lines-1, kind, members, lines, epoch.Add(time.Duration(lines)*time.Second).Format(time.RFC3339Nano)))
		}
		for n := 0; written < size; n++ {
			if n%20 == 0 {
				line("user", `"message":{"role":"user","content":"Go on with the next part."}`)
			}
			for _, block := range []string{`{"type":"text","text":"I will read the next file to see how it stores an order."}`,
				fmt.Sprintf(`{"type":"tool_use","id":"toolu_%024d","name":"Read","input":{"file_path":"/home/dev/shop/pkg/part%[1]d.go"}}`, n)} {
				line("assistant", fmt.Sprintf(`"message":{"model":"model","id":"msg_%024d","type":"message","role":"assistant","content":[%s],"stop_reason":null,`+
					`"usage":{"input_tokens":4,"cache_creation_input_tokens":900,"cache_read_input_tokens":40000,"output_tokens":120,"service_tier":"standard"}},"requestId":"req_%024[1]d"`, n, block))
			}
			text := fmt.Sprint("// part ", n, load.Text([]int{100, 400, 1000, 2000, 4000, 16000}[n%6]))
			line("user", fmt.Sprintf(`"message":{"role":"user","content":[{"tool_use_id":"toolu_%024d","type":"tool_result","content":"%s"}]},`+
				`"toolUseResult":{"type":"text","file":{"content":"%[2]s"}}`, n, text))
		}
	})
}
