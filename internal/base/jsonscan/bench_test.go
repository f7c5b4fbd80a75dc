package jsonscan

import (
	"strings"
	"testing"
)

var benchmarkMessages = []struct{ name, json string }{
	{
		name: "short",
		json: `{"jsonrpc":"2.0","id":17,"method":"tools/call","params":{"name":"search","arguments":{"q":"a b","n":10}}}`,
	},
	{
		name: "source code",
		json: `{"id":17,"result":{"text":"` + strings.Repeat(`\tfmt.Println(\"hello, world\") // C:\\tmp\n`, 1000) + `"}}`,
	},
	{
		name: "numbers",
		json: `{"id":17,"result":[` + strings.Repeat(`{"x":-12.5e3,"ok":true,"s":"\u00e9"},`, 1000) + `null]}`,
	},
}

func BenchmarkChecker(b *testing.B) {
	for _, message := range benchmarkMessages {
		b.Run(message.name, func(b *testing.B) {
			b.SetBytes(int64(len(message.json)))
			var c Checker
			for b.Loop() {
				c.Reset()
				c.FeedString(message.json)
			}
		})
	}
}

func BenchmarkMember(b *testing.B) {
	for _, message := range benchmarkMessages {
		b.Run(message.name, func(b *testing.B) {
			b.SetBytes(int64(len(message.json)))
			for b.Loop() {
				Member(message.json, "absent")
			}
		})
	}
}
