package spu

import (
	"sync"

	"github.com/cellbench/cellbench/cellmodel/isa"
)

// A store is the local store of one core.
type store struct {
	bytes  []byte
	guards []Guard // one for each quadword
}

// spareStores holds the stores of recycled cores. A parameter sweep makes thousands of cores, and would otherwise spend
// a tenth of its time in the garbage collector.
var spareStores sync.Pool

// emptyStore returns a zeroed store of size bytes.
func emptyStore(size int) *store {
	spare, _ := spareStores.Get().(*store) // nil if the pool is empty
	if spare == nil || len(spare.bytes) != size {
		return &store{bytes: make([]byte, size), guards: make([]Guard, size/isa.Quadword)}
	}
	clear(spare.bytes)
	clear(spare.guards)
	return spare
}

// Recycle releases the core's local store for a later core to reuse. c must not be used again.
func (c *Core) Recycle() {
	spareStores.Put(&store{bytes: c.LS, guards: c.guards})
	c.LS, c.guards = nil, nil
}
