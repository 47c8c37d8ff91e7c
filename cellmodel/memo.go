package cellmodel

import (
	"slices"
	"sync"

	"github.com/cellbench/cellbench/cellmodel/internal/fast"
	"github.com/cellbench/cellbench/internal/alias"
)

// A Memo stores results for fast mode to reuse: the cycles of routines, and the values that exact runs have computed
// for named work items (see [SPE.CallOn] and [Recall]). Chips that run at the same time may share a Memo. The zero
// value is empty and ready to use.
type Memo struct {
	calls  fast.Memo
	values sync.Map // from a valueKey[V] to a V
}

// noItem is the name given when there is no work item. Exact mode stores nothing under it.
const noItem = ""

// A valueKey is a key of Memo.values. The type parameter lets a work item have one value of each type.
type valueKey[V any] struct{ item string }

// Recall returns a value that can be computed only from a work item's data, such as the sizes of a generated file's
// blocks. Exact mode calls find, and stores the result in the chip's [Memo]. Fast mode returns the stored value, or
// [ErrNeedsData] if there is none. Runs share the value, so callers must not change it.
//
// As in [SPE.CallOn], the item's name must identify everything that the value depends on. Nothing is stored for the
// name "".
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
	if item != noItem {
		c.Memo.values.Store(key, value)
	}
	return value, nil
}

// LoadOn is like [Load], for values that a routine has computed from a named work item. Fast mode charges the same
// cycles, and uses [Recall] to get the values that an exact run loaded. An item can have one LoadOn for each type T,
// which must load the same number of values in every run.
func LoadOn[T Number](s *SPE, item string, ls LS, values []T) {
	type loadedValues []T // a private type, so that the key differs from those of Recall's other callers
	kept, err := Recall(s.chip, item, func() loadedValues {
		Load(s, ls, values)
		return slices.Clone(values)
	})
	if err != nil { // fast mode has no stored values
		s.chip.needData(loadsFromStore) // does not return
	}
	if s.chip.Mode == Fast {
		bytes := len(alias.Bytes(values))
		s.touch(ls, bytes, forReading) // for the checks and the cycles of a Load
		copy(values, kept)
	}
}
