package mcplintprocessor

import "github.com/hashicorp/golang-lru/v2/simplelru"

// maxRemembered bounds each table that is kept of one client.
const maxRemembered = 256

// boundedMap is a map that starts afresh when it is full. Its zero value is ready to use and, unlike an LRU,
// takes no memory. That matters, since each client has many and leaves most of them empty.
type boundedMap[K comparable, V any] map[K]V

func (m *boundedMap[K, V]) put(key K, value V) {
	_, known := (*m)[key]
	if *m == nil || (!known && m.isFull()) {
		*m = boundedMap[K, V]{}
	}
	(*m)[key] = value
}

// isFull reports whether one more key would make the map forget the others.
func (m *boundedMap[K, V]) isFull() bool { return len(*m) >= maxRemembered }

func newLRU[K comparable, V any](size int) *simplelru.LRU[K, V] {
	lru, _ := simplelru.NewLRU[K, V](max(size, 1), nil) // It fails only for a size below 1.
	return lru
}
