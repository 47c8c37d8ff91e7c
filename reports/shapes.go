package reports

import (
	"math"
	"slices"
	"strconv"

	"github.com/cellbench/cellbench/bench"
	"github.com/cellbench/cellbench/data"
	"github.com/cellbench/cellbench/internal/table"
)

// shapeKey is the key by which a kernel takes one fitted code shape away. Its
// default keeps them all.
const shapeKey = "without"

// fittedShapes shows how far a kernel's match rests on each of its fitted code shapes. Such a
// shape is a way of writing a routine that was chosen because it gives a published time.
type fittedShapes struct {
	Table   table.Table // it has no rows if the kernel has no such shapes
	Command string      // regenerates the first row

	Largest string   // the shape whose absence gives the worst error
	Worst   float64  // that error, without its sign
	Needed  []string // in backquotes, the shapes without which a row no longer agrees
}

// FittedShapes runs a kernel's fitted rows without each of its fitted code shapes.
func (s *section) FittedShapes(kernel string) fittedShapes {
	return s.FittedShapesOf(kernel, func(string) string { return "" })
}

// FittedShapesOf is like FittedShapes, on fewer rows. For each shape, moreKeys gives
// what to add to the filter, such as "/variant=simd".
func (s *section) FittedShapesOf(kernel string, moreKeys func(shape string) string) fittedShapes {
	var f fittedShapes
	for _, shape := range s.shapeNames(kernel) {
		filter := kernel + "/role=" + string(data.Fit) + moreKeys(shape)
		if f.Command == "" {
			f.Command = "compare " + filter + " --without " + shape
		}
		with := s.Compare("%s", filter)
		without := s.CompareWith(shapeKey+"="+shape, filter)
		f.add(shape, with, without)
	}
	return f
}

// shapeNames lists a kernel's fitted code shapes.
func (s *section) shapeNames(kernel string) []string {
	e, err := bench.Parse(kernel)
	s.Check(err)
	for _, key := range e.Kernel.Keys {
		if key.Name == shapeKey {
			return slices.DeleteFunc(slices.Clone(key.Values), func(value string) bool { return value == key.Default })
		}
	}
	return nil
}

// add enters a shape, given the same rows with and without it.
func (f *fittedShapes) add(shape string, with, without []Comparison) {
	var before, after []Comparison // the rows that the shape affects
	broken := 0                    // how many of those agree only with it
	for i := range with {
		if with[i].Modelled == without[i].Modelled {
			continue
		}
		before = append(before, with[i])
		after = append(after, without[i])
		if with[i].Agrees() && !without[i].Agrees() {
			broken++
		}
		miss := math.Abs(without[i].Miss())
		if miss > f.Worst {
			f.Largest = shape
			f.Worst = miss
		}
	}
	name := "`" + shape + "`"
	if broken > 0 {
		f.Needed = append(f.Needed, name)
	}
	f.Table.Header = []string{"Shape", "Numbers affected", "Error with it", "Error without it", "Moved beyond 10%"}
	if before == nil {
		f.Table.Add(name, "0", table.None, table.None, "0")
		return
	}
	f.Table.Add(name, strconv.Itoa(len(before)), errorRange(before), errorRange(after), strconv.Itoa(broken))
}
