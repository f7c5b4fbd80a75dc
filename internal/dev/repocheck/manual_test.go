package repocheck

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/mcpotel/mcpotel/internal/dev/testkit"
)

var (
	link    = regexp.MustCompile(`\]\(([^)#:]*)(?:#([^)]+))?\)`)
	heading = regexp.MustCompile(`(?m)^#+ (.*)$`)
	// notInAnchor is what GitHub drops from a heading to make its anchor.
	notInAnchor = regexp.MustCompile(`[^\w -]`)
)

func anchorsOf(page string) (anchors []string) {
	for _, match := range heading.FindAllStringSubmatch(testkit.Read(testkit.Path(page)), -1) {
		words := notInAnchor.ReplaceAllString(strings.ToLower(match[1]), "")
		anchors = append(anchors, strings.ReplaceAll(words, " ", "-"))
	}
	return anchors
}

func TestLinksLeadSomewhere(t *testing.T) {
	for _, page := range filesEndingIn(t, ".md") {
		if page == "internal/dev/rulebook/page.md" { // its links are checked in the page that it becomes
			continue
		}
		for _, match := range link.FindAllStringSubmatch(testkit.Read(testkit.Path(page)), -1) {
			target := page
			if match[1] != "" {
				target = path.Join(path.Dir(page), match[1])
			}
			_, err := os.Stat(testkit.Path(target))
			require.NoError(t, err, "a link in %s", page)
			if anchor := match[2]; anchor != "" {
				assert.Contains(t, anchorsOf(target), anchor, "a link from %s to %s", page, target)
			}
		}
	}
}

func TestTheIndexListsEveryPage(t *testing.T) {
	index := testkit.Read(testkit.Path("docs/README.md"))
	for _, page := range filesEndingIn(t, ".md") {
		name, inManual := strings.CutPrefix(page, "docs/")
		if inManual && name != "README.md" {
			isListed := strings.Contains(index, "("+name+")")
			assert.True(t, isListed, "docs/README.md lacks %s", name)
		}
	}
}

func TestTheMapListsEveryPackage(t *testing.T) {
	packages := testkit.Read(testkit.Path("docs/contributing/packages.md"))
	folders, err := fs.Glob(os.DirFS(testkit.Path("internal")), "*/*")
	require.NoError(t, err)
	require.NotEmpty(t, folders)
	for _, folder := range folders {
		isListed := strings.Contains(packages, "`"+folder+"`")
		assert.True(t, isListed, "docs/contributing/packages.md lacks %s", folder)
	}
}
