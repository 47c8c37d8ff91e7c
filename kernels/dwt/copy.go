package dwt

import "github.com/cellbench/cellbench/internal/parallel"

// This file copies rows on a pass's threads, for transforms whose input and output share memory.

// copyOf copies src into the scratch buffer p.input, and returns the copy.
func (p *pass[T]) copyOf(src Plane[T]) Plane[T] {
	own := p.input.plane(src.Rect)
	p.copyRows(own, src, src.Rect.Dy())
	return own
}

// copyRows copies the given number of rows from the top of src to the top of dst.
func (p *pass[T]) copyRows(dst, src Plane[T], rows int) {
	p.copying = rowCopy[T]{dst: dst, src: src}
	parallel.For(p.threads, rows, task(&p.copying), task.do)
	p.copying = rowCopy[T]{} // a pooled pass must not keep the caller's planes alive
}

// A rowCopy is a task that copies one row of a plane per iteration.
type rowCopy[T Sample] struct{ dst, src Plane[T] }

func (c *rowCopy[T]) do(_, i int) { copy(c.dst.Row(i), c.src.Row(i)) }
