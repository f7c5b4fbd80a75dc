package secret

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// The tokens are made up, and put together here so that no scanner takes them for real ones.
var (
	gitHubToken = "ghp_" + strings.Repeat("x", 36)
	jwt         = "eyJ" + strings.Repeat("a", 12) + "." + strings.Repeat("b", 12) + ".c"
)

func TestScrub(t *testing.T) {
	for input, want := range map[string]string{
		"bad token " + gitHubToken:                    "bad token [redacted]",
		"got " + jwt + " back":                        "got [redacted] back",
		"Authorization: Bearer abc":                   "Authorization: Bearer [redacted]",
		"Cookie: a=1; b=2":                            "Cookie: [redacted]",
		"sent Bearer Zm9vYmFyMTIz":                    "sent Bearer [redacted]",
		`{"apiKey": "a b", "n": 1}`:                   `{"apiKey": "[redacted]", "n": 1}`,
		`{"authorization":"Bearer abc"}`:              `{"authorization":"[redacted]"}`,
		`"{\"password\":\"a b\"}"`:                    `"{\"password\":\"[redacted]\"}"`,
		"error: DB_PASSWORD=abc was refused":          "error: DB_PASSWORD=[redacted] was refused",
		"run --token abc now":                         "run --token [redacted] now",
		"postgres://me:p@ss@db/x":                     "postgres://[redacted]@db/x",
		"redis://me:p/ss@db":                          "redis://[redacted]@db",
		"https://h.test:8/@me?k=1&page=2#access=3&x=": "https://h.test:8/@me?k=[redacted]&page=[redacted]&x=[redacted]",
	} {
		require.Equal(t, want, Scrub(input))
		require.Equal(t, want, Scrub(want), "scrubbing twice")
	}
	for _, harmless := range []string{"Basic authentication failed.", "max_tokens: 100", "unknown key: colour", "task-force-meeting-notes-for-monday", "https://h.test/a"} {
		require.Equal(t, harmless, Scrub(harmless))
	}
}

func TestCommand(t *testing.T) {
	for _, args := range [][]string{
		{"--api-key", "SECRET"}, {"--apiKey=SECRET"}, {"--password", "-SECRET"}, {"--key", "SECRET"}, {"-token", "SECRET"},
		{"-e", "region=SECRET"}, {"--env=REGION=SECRET"}, {"env", "REGION=SECRET"}, {"REGION=a b SECRET"},
		{"--header", "X-Custom: SECRET"}, {"--header=X-Custom:SECRET"}, {"-H", "Authorization: Bearer SECRET"}, {"-u", "me:SECRET"},
		{"https://h.test/mcp?id=SECRET"}, {"--db=mysql://me:SECRET@h/db"}, {"--config", `{"token":"SECRET"}`},
		{"-c", "REGION=SECRET exec server --secret 'SECRET too'"}, {"Server=h;Password=SECRET;"}, {"a1b2c3d4e5SECRETf6a7b8c9d0"},
		{"--headers", "X-Custom", "SECRET"}, {"-e", "API_KEY", "SECRET"}, {"--APIKey", "SECRET"}, {"--api-keys", "SECRET"}, {"--tokens", "SECRET"},
		{"--auth-header", "Token SECRET"}, {"--user=me:SECRET"}, {"-eDB_CONN=SECRET"}, {`{"apiKeys":["SECRET"],"env":{"REGION":"SECRET"}}`},
		{"-c", `server --header "X-Custom: SECRET" -u me:SECRET`}, {"-c", "curl X-API-Key: Bearer SECRET"},
		{"root:SECRET@tcp(db)/app"}, {"jdbc:oracle:thin:me/SECRET@db"}, {"postgres://me:SECRET'x@db"}, {"a=b;Password=x,SECRET"}, {"a=b;Password=x SECRET;"},
	} {
		got := strings.Join(Command(append([]string{"server"}, args...)), " ")
		require.NotContains(t, got, "SECRET")
		require.Contains(t, got, Mask)
	}
	harmless := []string{"npx", "-y", "@modelcontextprotocol/server-filesystem@2026.8.31", "/home/me/My Notes", "--port=80", "--token-file", "t.txt", "--no-auth", "--quiet", "pkg==1.2", "docker", "-e", "API_KEY", "image"}
	require.Equal(t, harmless, Command(harmless))
}

func TestScrubFragment(t *testing.T) {
	for _, fragment := range []string{`{"result":{"action":"accept","content":{"a":"SECRET"`, `got requestState="SECRET`, `{'inputResponses': {'q': 'SECRET'}}`} {
		require.NotContains(t, ScrubFragment(fragment), "SECRET")
	}
	require.Equal(t, `"content":[{"text":"a`, ScrubFragment(`"content":[{"text":"a`))
}

func TestURL(t *testing.T) {
	for _, uri := range []string{"db://h/x?q='a'&code=SECRET", "db://h/x?q=a b&sig=SECRET", "note:x?sig=SECRET&next=https://h.test"} {
		require.NotContains(t, URL(uri), "SECRET")
	}
	require.Equal(t, "mailto:me@h.test", URL("mailto:me@h.test"))
}

func TestScrubJSONLeavesEveryOtherByte(t *testing.T) {
	hide := func(path []string) bool { return strings.Join(path, ".") == "a..n" }
	require.Equal(t, `{"a": [{"n": "[redacted]"}, 1.0], "token":"[redacted]", "progressToken":"p", "password":{"type":"string"}, "log":"key: \u00e9", "text":"use [redacted]"}`,
		ScrubJSON(`{"a": [{"n": 7}, 1.0], "token":"x", "progressToken":"p", "password":{"type":"string"}, "log":"key: \u00e9", "text":"use `+gitHubToken+`"}`, hide))
}

func FuzzScrub(f *testing.F) {
	f.Add(`token="a`, "x://a:b@c?d=e")
	f.Fuzz(func(t *testing.T, before, after string) {
		require.NotContains(t, Scrub(before+" "+gitHubToken+" "+after), gitHubToken)
		require.Len(t, Command([]string{before, after}), 2)
	})
}

func TestASecretAfterAnEscapeIsFound(t *testing.T) {
	require.Equal(t, `a\n[redacted]\tBearer [redacted] C:\new`, Scrub(`a\nghp_0123456789abcdefghij\tBearer Zq81kLm0pQ C:\new`))
}
