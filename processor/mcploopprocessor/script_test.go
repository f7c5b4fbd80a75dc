package mcploopprocessor

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTheEffectOfACommand(t *testing.T) {
	for command, want := range map[string]effect{
		"cat a | grep b | wc -l":               reading,
		"git -C app log --oneline":             reading,
		`find . -name "*.go" -exec wc -l {} +`: reading,
		"cargo build --help":                   reading,
		"ls | xargs -n1":                       reading,
		"grep 'a > b' c 2>/dev/null":           reading,
		"for f in a b; do head $f; done":       reading,

		"./deploy.sh":              acting,
		"git commit -m 'fix test'": acting,
		"docker logs test-db":      acting,
		"npm install -D jest":      acting,
		"cat $(mktemp)":            acting,
		"git stash && make":        acting,
		"if [ -f a ; then":         acting,

		"until curl a; do sleep 1; done": waiting,

		"cd web && pnpm --filter ui run test:unit": checking,
		"source .venv/bin/activate && pytest":      checking,
		"sleep 5; timeout -k 5 60 cargo clippy":    checking,
		"docker compose run --rm api npm test":     checking,
		"go test -run TestWriteFormat":             checking,
		"bash scripts/run_tests.sh > out.log":      checking,

		"npm run lint:fix":   changing,
		"make fmt":           changing,
		"ruff check --fix":   changing,
		"ls | xargs rm test": changing,

		"sed -i.bak s/a/b/ c":          editing,
		"cat <<EOF > a\nrm -rf b\nEOF": editing,
		"echo a | tee b":               editing,

		strings.Repeat("(", 100_000): acting,
	} {
		require.Equal(t, want, readAttempt("Bash", `{"command":`+quote(command)+`}`, declaration{}).effect, command)
	}
}

func quote(s string) string {
	return `"` + strings.NewReplacer(`"`, `\"`, "\n", `\n`).Replace(s) + `"`
}
