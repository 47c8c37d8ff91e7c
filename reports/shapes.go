package reports

import (
	"math"
	"slices"
	"strconv"

	"github.com/cellbench/cellbench/data"
	"github.com/cellbench/cellbench/internal/table"
)

// shapeKey is the key that leaves out one of a kernel's fitted code shapes (see [fittedShapes]). The key's default
// value keeps all the shapes.
const shapeKey = "without"

// fittedShapes shows how much a kernel's agreement with its paper depends on each fitted code shape. A fitted code
// shape is a detail of a routine that was guessed, and was chosen because it reproduces a published time.
type fittedShapes struct {
	Table   table.Table // empty if the kernel has no fitted code shapes
	Command string      // the arguments with which cellbench repeats the first shape's runs

	WorstShape string   // the shape whose absence gives the worst error
	Worst      float64  // the absolute value of that error, as a fraction
	Needed     []string // the shapes without which some published row stops agreeing, each in backquotes
}

// findFittedShapes runs a kernel's rows of role [data.Fit] once for each fitted code shape, with that shape left out.
func findFittedShapes(s *source, kernel string) fittedShapes {
	return findFittedShapesOf(s, kernel, func(string) string { return "" })
}

// findFittedShapesOf is like findFittedShapes, but can run fewer rows. For each shape, moreKeys returns text to append
// to the filter that selects the rows, such as "/variant=simd".
func findFittedShapesOf(s *source, kernel string, moreKeys func(shape string) string) fittedShapes {
	var f fittedShapes
	f.Table.Header = []string{
		"Shape", "Numbers affected", "Error with it", "Error without it", "Moved beyond " + toleranceText,
	}
	for _, shape := range shapeNames(s, kernel) {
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
func shapeNames(s *source, kernel string) []string {
	e := s.parse(kernel)
	for _, key := range e.Kernel.Keys {
		if key.Name == shapeKey {
			isDefault := func(value string) bool { return value == key.Default }
			return slices.DeleteFunc(slices.Clone(key.Values), isDefault)
		}
	}
	return nil
}

// add records the effect of one shape. The two lists compare the same published rows, in the same order, with the shape
// and without the shape.
func (f *fittedShapes) add(shape string, with, without []Comparison) {
	with, without = affectedRows(with, without)
	broken := 0 // how many rows agree only with the shape
	for i := range with {
		if with[i].Agrees() && !without[i].Agrees() {
			broken++
		}
	}
	for _, c := range without {
		miss := math.Abs(c.Miss())
		if miss > f.Worst {
			f.WorstShape = shape
			f.Worst = miss
		}
	}
	name := "`" + shape + "`"
	if broken > 0 {
		f.Needed = append(f.Needed, name)
	}
	if len(with) == 0 {
		f.Table.Add(name, "0", table.None, table.None, "0")
		return
	}
	f.Table.Add(name, strconv.Itoa(len(with)), errorRange(with), errorRange(without), strconv.Itoa(broken))
}

// affectedRows takes two sets of comparisons of the same rows, and keeps the rows whose modelled values differ.
func affectedRows(with, without []Comparison) (keptWith, keptWithout []Comparison) {
	for i := range with {
		if with[i].Modelled != without[i].Modelled {
			keptWith = append(keptWith, with[i])
			keptWithout = append(keptWithout, without[i])
		}
	}
	return keptWith, keptWithout
}
