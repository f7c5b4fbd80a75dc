package sqlitefile

import (
	"database/sql"
	"sync"
	"time"
)

// settleTime is how old a change must be before a file's time is trusted to show the next one.
// File systems round times, and a commit is visible only a moment after it is written.
const settleTime = 2 * time.Second

// Cache keeps the outcome of one way of reading databases, for each until it changes. It is safe for concurrent use.
type Cache[T any] struct {
	read func(*sql.DB) (T, error)

	mu     sync.Mutex
	byPath map[string]cached[T]
}

type cached[T any] struct {
	value T
	state state
	// at is when the reading began.
	at time.Time
}

// NewCache returns a cache of what read returns.
func NewCache[T any](read func(*sql.DB) (T, error)) *Cache[T] {
	return &Cache[T]{read: read, byPath: map[string]cached[T]{}}
}

// Get reads the database at path, unless it is as it was at the last reading.
func (c *Cache[T]) Get(path string) (T, error) {
	if value, ok := c.Peek(path); ok {
		return value, nil
	}

	fresh := cached[T]{at: time.Now()}
	state, err := readAt(path, func(db *sql.DB) (err error) {
		fresh.value, err = c.read(db)
		return err
	})
	if err != nil {
		return fresh.value, err
	}
	fresh.state = state

	c.mu.Lock()
	defer c.mu.Unlock()
	c.byPath[path] = fresh
	return fresh.value, nil
}

// Peek is Get that reports false instead of reading.
func (c *Cache[T]) Peek(path string) (T, bool) {
	c.mu.Lock()
	last, known := c.byPath[path]
	c.mu.Unlock()

	now, err := stateOf(path)
	return last.value, known && err == nil && last.holdsFor(now)
}

// holdsFor reports whether a value still stands. One that was read just after a change is read once more, later.
func (c cached[T]) holdsFor(now state) bool {
	settled := c.state.modified().Add(settleTime)
	mayHaveMissed := c.at.Before(settled) && time.Now().After(settled)
	return c.state.equal(now) && !mayHaveMissed
}
