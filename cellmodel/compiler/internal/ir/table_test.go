package ir

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestTableAgreesWithLinearSearch(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var f Func
	var table valueTable
	for range 2 {
		table.reset(0) // so that it must grow
		var held []*Value
		for range 2000 {
			v := f.NewValue(Value{
				Op:   []Op{Add, Sub}[random.IntN(2)],
				Args: []*Value{f.Int(random.IntN(16)), f.Int(random.IntN(16))},
				Wide: random.IntN(2) == 0,
			})
			var want *Value
			i := slices.IndexFunc(held, v.computesSame)
			if i >= 0 {
				want = held[i]
			}
			slot := table.slot(v)
			if *slot != want {
				t.Fatalf("the table has %v for %v, and not %v", *slot, v, want)
			}
			if want == nil {
				*slot = v
				held = append(held, v)
			}
		}
	}
}
