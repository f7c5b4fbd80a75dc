package process

import (
	"iter"
	"os"
)

// maxGenerations bounds a climb of the process tree.
const maxGenerations = 64

// Lineage yields an id for this process, and then for each of its ancestors, nearest first.
// A process has the same id whoever asks, and a reused pid gets another.
func Lineage() iter.Seq[string] { return lineage(os.Getpid(), pidScope(), inspect) }

func lineage(pid int, scope string, inspect func(pid int) (info, bool)) iter.Seq[string] {
	return func(yield func(string) bool) {
		p, ok := inspect(pid)
		for range maxGenerations {
			if !ok || !yield(p.id(scope)) {
				return
			}
			p, ok = p.findParent(inspect)
		}
	}
}
