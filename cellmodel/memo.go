package cellmodel

import (
	"slices"
	"sync"

	"github.com/cellbench/cellbench/cellmodel/internal/fast"
)

// A Memo remembers for fast mode the cost of routines, and what exact runs have found in their work items. Chips that
// run at the same time may share one. The zero value is empty.
type Memo struct {
	calls  fast.Memo
	values sync.Map // from a valueKey[V] to a V
}

// A valueKey is the name of a work item, which has one value of each type.
type valueKey[V any] struct{ item string }

// Recall returns something about a work item that only its data can tell, such as the sizes of a generated file's
// blocks. Exact mode calls find, and keeps the result in the chip's [Memo]. Fast mode returns what has been kept, or
// else [ErrNeedsData]. Runs share the value, so none may change it.
//
// As in [SPE.CallOn], the name must stand for all that the value depends on, and nothing is kept for the name "".
func Recall[V any](c *Chip, item string, find func() V) (value V, err error) {
	key := valueKey[V]{item}
	if c.Mode == Fast {
		kept, ok := c.Memo.values.Load(key)
		if !ok {
			return value, ErrNeedsData
		}
		return kept.(V), nil
	}
	value = find()
	if item != "" {
		c.Memo.values.Store(key, value)
	}
	return value, nil
}

// LoadOn is like [Load], for what a routine has left of a named work item. Fast mode takes the same time, and gives the
// values of an exact run, by [Recall]. An item can have one such load of each type.
func LoadOn[T Number](s *SPE, item string, ls LS, values []T) {
	type loadedValues []T // which no caller of Recall can ask for
	kept, err := Recall(s.chip, item, func() loadedValues {
		Load(s, ls, values)
		return slices.Clone(values)
	})
	if err != nil {
		s.chip.needData("it loads from the local store")
	}
	if s.chip.Mode == Fast {
		s.touch(ls, len(bytesOf(values)), false)
		copy(values, kept)
	}
}
