package hosts

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestCheckContainer(t *testing.T) {
	for command, want := range map[string]string{
		"docker run --rm db":                      "docker run lacks -i",
		"docker run --rm db -i":                   "docker run lacks -i",
		"docker run -t -eMODE=i --pid host db":    "docker run lacks -i",
		"docker run --interactive=false db":       "docker run lacks -i",
		"docker --context far container run db":   "docker run lacks -i",
		"/usr/bin/podman run -v a:b db":           "podman run lacks -i",
		`C:\bin\docker.exe exec db server`:        "docker exec lacks -i",
		"sudo nerdctl run db":                     "nerdctl run lacks -i",
		"docker run ${IMAGE}":                     "docker run lacks -i",
		"docker run -di db":                       "docker run has -d",
		"docker run -i --rm db":                   "",
		"docker run --rm -e KEY -v a:b -i db -d":  "",
		"docker run --some-new-switch -i db":      "",
		"docker run -ti db":                       "",
		"podman run --interactive db":             "",
		"docker --context far exec -i db server":  "",
		"docker run ${FLAGS} db":                  "",
		"docker compose run db":                   "",
		"docker mcp gateway run":                  "",
		"uvx docker run":                          "",
		"sh -c docker run -d db; exec the-server": "",
		"docker": "",
	} {
		err := checkContainer(strings.Fields(command))
		if want == "" {
			require.NoError(t, err, command)
			continue
		}
		require.ErrorContains(t, err, want, command)
	}

	require.Error(t, checkContainer([]string{"sh", "-c", "docker run --rm db"}))
	require.NoError(t, checkContainer([]string{"sh", "-c", "docker run -i --rm db"}))
}
