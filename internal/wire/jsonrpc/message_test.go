package jsonrpc

import (
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

func TestParseClassifies(t *testing.T) {
	for raw, want := range map[string]Kind{
		`{"jsonrpc":"2.0","id":1,"method":"ping"}`: Request,
		`{"id":1,"method":"ping"}`:                 Request,

		`{"jsonrpc":"2.0","method":"a"}`:           Notification,
		`{"jsonrpc":"2.0","id":null,"method":"a"}`: Notification,

		`{"jsonrpc":"2.0","id":1,"result":{},"extra":1}`: Response,
		`{"jsonrpc":"2.0","id":null,"error":{}}`:         Response,
		`{"jsonrpc":"2.0","id":1}`:                       Response,
		`{"id":1,"result":null}`:                         Response,
		`{"id":1,"method":"echoed","result":{}}`:         Response,

		`{"method":"GET"}`:                     NotAMessage,
		`{"level":"info","id":1,"result":"a"}`: NotAMessage,
		`{"error":"no id, no version"}`:        NotAMessage,
		`{"jsonrpc":"2.0","id":1,"params":{}}`: NotAMessage,
		`{"id":1}`:                             NotAMessage,
		`"text"`:                               NotAMessage,
	} {
		require.Equal(t, want, Parse(raw).Kind, raw)
	}
}

func TestParseReadsTheParts(t *testing.T) {
	request := Parse(`{"jsonrpc":"2.0","id":"a","method":"tools\/call","params":{"name":"x"}}`)
	require.Equal(t, "2.0", request.Version.Str)
	require.Equal(t, ID(`"a"`), request.ID)
	require.Equal(t, "tools/call", request.Method)
	require.Equal(t, `{"name":"x"}`, request.Params.Raw)

	reply := Parse(`{"id":1,"result":[1],"error":null}`)
	require.Equal(t, `[1]`, reply.Result.Raw)
	require.True(t, reply.NullError)
	require.False(t, reply.Error.Exists())
}

func TestAnIDAtTheEndOfATornLineIsNotTrusted(t *testing.T) {
	require.Empty(t, Parse(`{"jsonrpc":"2.0","result":{},"id":12`).ID)
	require.Equal(t, ID("12"), Parse(`{"jsonrpc":"2.0","id":12,"res`).ID)
}

func TestID(t *testing.T) {
	tests := []struct{ raw, text, loose, typeName string }{
		{raw: `7`, text: "7", loose: "7", typeName: "an integer"},
		{raw: `7.0`, text: "7.0", loose: "7", typeName: "a float"},
		{raw: `7e0`, text: "7e0", loose: "7", typeName: "a float"},
		{raw: `"7"`, text: "7", loose: "7", typeName: "a string"},
		{raw: `"\u0065.1"`, text: "e.1", loose: "e.1", typeName: "a string"},
		{raw: `9007199254740993`, text: "9007199254740993", loose: "9007199254740992", typeName: "an integer"},
	}
	for _, test := range tests {
		id := IDOf(gjson.Parse(test.raw))
		require.Equal(t, test.text, id.Text())
		require.Equal(t, test.loose, id.Loose())
		require.Equal(t, test.typeName, id.Type())
	}

	require.Empty(t, IDOf(gjson.Parse(`null`)))
	require.NotEqual(t, IDOf(gjson.Parse(`7`)), IDOf(gjson.Parse(`"7"`)))
}
