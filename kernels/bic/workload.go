package bic

import (
	"fmt"
	"slices"
)

// A Workload is the sequence of products of one training or projection. An Engine
// builds it from the sizes alone, and then computes by following it. So it also
// serves to count and time the work without doing it.
type Workload struct {
	Training bool // or else it is a projection
	Steps    []Step
	// Elements counts the trips of the loops outside the products.
	Elements int64
	// EigenOrder is the order of the matrix that is diagonalised, if any.
	EigenOrder int

	setUp func() // makes the first step's operands; may be nil
}

// A Step is a round of calls that is made a number of times in a row.
type Step struct {
	Times int
	Calls []Call
}

// A Call is one call of [Multiplier.Multiply], with the Engine's own work on either side.
type Call struct {
	Products []Shape

	operands func() []Product // makes the products, which have those shapes
	use      func() error     // takes their results
	elements int              // the trips of the loops in those two
}

// A Shape is the sizes of a product: C is M by N, and each sum has K terms.
type Shape struct {
	M, N, K    int
	Transposed bool
}

// innerProducts is the shape of AᵀB, for m images in A and n in B.
func innerProducts(m, n, pixels int) Shape { return Shape{M: m, N: n, K: pixels, Transposed: true} }

// Products counts the products.
func (w Workload) Products() (count int) {
	for _, step := range w.Steps {
		for _, call := range step.Calls {
			count += step.Times * len(call.Products)
		}
	}
	return count
}

// Flops counts the products' operations.
func (w Workload) Flops() (flops float64) {
	for _, step := range w.Steps {
		for _, call := range step.Calls {
			for _, s := range call.Products {
				flops += 2 * float64(step.Times) * float64(s.M) * float64(s.N) * float64(s.K)
			}
		}
	}
	return flops
}

// add appends a step, unless it is never made.
func (w *Workload) add(times int, calls ...Call) {
	if times == 0 {
		return
	}
	w.Steps = append(w.Steps, Step{Times: times, Calls: calls})
	for _, call := range calls {
		w.Elements += int64(times) * int64(call.elements)
	}
}

// compute does the work.
func (w Workload) compute(m Multiplier) error {
	m.Begin(w)
	if w.setUp != nil {
		w.setUp()
	}
	for _, step := range w.Steps {
		for range step.Times {
			for _, call := range step.Calls {
				if err := call.compute(m); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (c Call) compute(m Multiplier) error {
	products := c.operands()
	hasShape := func(p Product, s Shape) bool { return p.Shape() == s }
	if !slices.EqualFunc(products, c.Products, hasShape) {
		panic(fmt.Sprintf("bic: the operands do not have the planned shapes, %v", c.Products))
	}
	if err := m.Multiply(products...); err != nil {
		return err
	}
	return c.use()
}
