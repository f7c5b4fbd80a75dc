package client

import (
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/mcpotel/mcpotel/internal/wire/mcp"
)

// typing returns a User.ReadLine for some lines, after which the input ends.
func typing(lines []string) func() (string, error) {
	return func() (string, error) {
		if len(lines) == 0 {
			return "", io.EOF
		}
		line := lines[0]
		lines = lines[1:]
		return line, nil
	}
}

func TestUserAnswers(t *testing.T) {
	const form = `{"message":"How many?\u001b[2J","requestedSchema":{"required":["n","slot"],"properties":{
		"n":    {"type":"integer","minimum":1,"description":"A count."},
		"gift": {"type":"boolean","title":"Wrap it"},
		"tags": {"type":"array"},
		"slot": {"type":"string","enum":["noon","12"],"default":"noon"}}}}`
	const link = `{"mode":"url","url":"https://a.test/login"}`
	accepted := func(content string) string { return `{"action":"accept","content":` + content + "}" }

	for name, test := range map[string]struct {
		params string
		given  []string
		// typed is nil without a terminal.
		typed      []string
		want, says string
	}{
		"an action given": {params: form, given: []string{"decline"}, want: `{"action":"decline"}`},
		"values given": {
			params: form, given: []string{"n=1", "n=2", "slot=12", "other=1"},
			want: accepted(`{"n":2,"slot":"12"}`),
		},
		"a default":       {params: form, given: []string{`{"n":2}`}, want: accepted(`{"n":2,"slot":"noon"}`)},
		"a value missing": {params: form, given: []string{"accept"}, says: "The form needs n; add --answer n=VALUE."},
		"no one to ask":   {params: form, says: "There is no terminal to ask on"},
		"declined":        {params: form, typed: []string{"No"}, want: `{"action":"decline"}`},
		"no input at all": {params: form, typed: []string{}, want: `{"action":"cancel"}`},
		"input that ends": {params: form, typed: []string{"y"}, says: "  A count.\n  n (integer): "},
		"a URL": {
			params: link, typed: []string{""},
			want: `{"action":"accept"}`, says: "open https://a.test/login",
		},
		"a URL and values": {params: link, given: []string{"n=1"}, says: "There is no terminal to ask on"},
		"only what is missing is asked": {
			params: form, given: []string{"gift=false"}, typed: []string{"3"},
			want: accepted(`{"n":3,"gift":false,"slot":"noon"}`),
		},
		"every field typed": {
			params: form, typed: []string{"", "2", "Yes", "a, b,c", "12"},
			want: accepted(`{"n":2,"gift":true,"tags":["a","b","c"],"slot":"12"}`),
			says: "Wrap it (boolean; optional):   tags (array; optional):   slot (noon, 12; default noon): ",
		},
		"asked again until it fits": {
			params: form, typed: []string{"", "", "0", "1", "n", "", ""},
			want: accepted(`{"n":1,"gift":false,"slot":"noon"}`),
			says: `That will not do: it breaks "minimum".`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			var screen strings.Builder
			user := User{Out: &screen}
			if test.typed != nil {
				user.ReadLine = typing(test.typed)
			}
			for _, word := range test.given {
				require.NoError(t, user.Give(word))
			}

			require.Equal(t, test.want, user.Answer(Question{Method: mcp.Elicit, Params: gjson.Parse(test.params)}))
			require.Contains(t, screen.String(), test.says)
			require.NotContains(t, screen.String(), "\x1b")
		})
	}
}

func TestUserAnswersOnlyElicitations(t *testing.T) {
	user := User{Out: io.Discard}
	require.NoError(t, user.Give("accept"))
	require.Empty(t, user.Answer(Question{Method: mcp.Sample}))
}
