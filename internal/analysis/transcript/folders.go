package transcript

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpotel/mcpotel/internal/base/home"
)

// Folders are where the two agents keep their transcripts. They need not exist.
func Folders() []string {
	var folders []string
	for root := range strings.SplitSeq(cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), "~/.claude,~/.config/claude"), ",") {
		folders = append(folders, filepath.Join(home.ExpandTilde(strings.TrimSpace(root)), "projects"))
	}
	root := home.ExpandTilde(cmp.Or(os.Getenv("CODEX_HOME"), "~/.codex"))
	return append(folders, filepath.Join(root, "sessions"), filepath.Join(root, "archived_sessions"))
}

// IsCompanion reports whether path is one of the other files that the agents keep among their transcripts.
func IsCompanion(path string) bool {
	if plain, packed := strings.CutSuffix(path, ".zst"); packed {
		_, err := os.Stat(plain)
		return err == nil
	}
	name := filepath.Base(path)
	return strings.HasSuffix(name, ".meta.json") || slices.Contains([]string{"sessions-index.json", "journal.jsonl"}, name) ||
		slices.Contains([]string{"tool-results", "memory"}, filepath.Base(filepath.Dir(path))) && !strings.Contains(name, ".jsonl")
}
