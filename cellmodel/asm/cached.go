package asm

import (
	"maps"
	"sync"
	"sync/atomic"
)

// Cached returns a function that builds the routine for a key once, and afterwards returns the same *Routine. That
// matters in fast mode, which reuses measured cycles only for the same pointer. The function is safe for concurrent
// use. Code is usually *Routine, but may be a set of routines that are built together.
func Cached[Key comparable, Code any](build func(Key) Code) func(Key) Code {
	type table = map[Key]func() Code
	// A routine may be looked up each time that it is called, so a look-up takes no lock. The table is copy-on-write:
	// adding a key replaces it.
	var current atomic.Pointer[table]
	var adding sync.Mutex
	current.Store(&table{})
	add := func(key Key) func() Code {
		adding.Lock()
		defer adding.Unlock()
		next := maps.Clone(*current.Load())
		if next[key] == nil {
			next[key] = sync.OnceValue(func() Code { return build(key) })
		}
		current.Store(&next)
		return next[key]
	}
	return func(key Key) Code {
		once := (*current.Load())[key]
		if once == nil {
			once = add(key)
		}
		return once()
	}
}
