package asm

import (
	"maps"
	"sync"
	"sync/atomic"
)

// Cached returns a function that builds the routine for a key once, and afterwards returns the same *Routine. That
// matters in fast mode, which reuses measured cycles only for the same pointer. The function is safe for concurrent
// use.
func Cached[Key comparable](build func(Key) *Routine) func(Key) *Routine {
	type table = map[Key]func() *Routine
	// A routine may be looked up each time that it is called, so a look-up takes no lock. The table is copy-on-write:
	// adding a key replaces it.
	var current atomic.Pointer[table]
	var adding sync.Mutex
	current.Store(&table{})
	add := func(key Key) func() *Routine {
		adding.Lock()
		defer adding.Unlock()
		next := maps.Clone(*current.Load())
		if next[key] == nil {
			next[key] = sync.OnceValue(func() *Routine { return build(key) })
		}
		current.Store(&next)
		return next[key]
	}
	return func(key Key) *Routine {
		once := (*current.Load())[key]
		if once == nil {
			once = add(key)
		}
		return once()
	}
}
