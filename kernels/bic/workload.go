package bic

import (
	"fmt"
	"slices"
)

// A Workload is the sequence of products of one training or projection. An Engine builds the Workload from the
// sizes alone, and then computes by following it. A caller can therefore also count and time the work without doing
// it.
type Workload struct {
	Training bool // false for a projection
	Steps    []Step
	// Elements counts the iterations of the element-by-element loops outside the products.
	Elements int64
	// EigenOrder is the order of the matrix that is diagonalised, if any.
	EigenOrder int

	setUp func() // runs before the first step, to make the data that the calls share; may be nil
}

// A Step is a sequence of calls that is repeated Times times.
type Step struct {
	Times int
	Calls []Call
}

// A Call is one call of [Multiplier.Multiply], together with the Engine's work before and after that call.
type Call struct {
	Products []Shape

	operands func() []Product // prepares the products, whose shapes must match Products
	use      func() error     // consumes the products' results
	elements int              // the loop iterations in operands and use, for Workload.Elements
}

// A Shape gives the sizes of a product of matrices A and B: the result is M by N, and each of its sums has K terms.
type Shape struct {
	M, N, K    int
	Transposed bool // the product is AᵀB, and not AB
}

// innerProducts returns the shape of AᵀB, for m images in A and n in B.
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

// Flops counts the products' floating-point operations.
func (w Workload) Flops() (flops float64) {
	const perTerm = 2 // a multiplication and an addition
	for _, step := range w.Steps {
		for _, call := range step.Calls {
			for _, s := range call.Products {
				terms := float64(s.M) * float64(s.N) * float64(s.K)
				flops += perTerm * terms * float64(step.Times)
			}
		}
	}
	return flops
}

// add appends a step that repeats calls the given number of times, unless that number is 0.
func (w *Workload) add(times int, calls ...Call) {
	if times == 0 {
		return
	}
	w.Steps = append(w.Steps, Step{Times: times, Calls: calls})
	for _, call := range calls {
		w.Elements += int64(times) * int64(call.elements)
	}
}

// compute runs every step of the workload, with m for the products.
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

// compute prepares the call's products, has m multiply them, and uses the results.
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
