// Package secret removes recognisable credentials from text and command lines.
package secret

import (
	"regexp"
	"sync"
)

// Mask stands where a secret was. One that must still match its copies has a digest after MaskStart.
const (
	MaskStart = "[redacted"
	Mask      = MaskStart + "]"
)

// Patterns compile on first use: most shims start with a command line that needs few of them.
func lazy(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
