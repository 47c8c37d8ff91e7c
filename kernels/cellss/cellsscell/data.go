package cellsscell

import (
	"fmt"
	"math"

	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/kit"
)

// openInputs opens the user's files, and sets the experiment's key "blocks" from their size. It returns nil if there
// are no files.
func openInputs(r *kernels.Request) (inputs []*kit.Array, err error) {
	const maxOrder = maxBlocks * side
	if len(r.In) == 0 {
		return nil, nil
	}
	for _, path := range r.In {
		a, err := kit.OpenArray(path)
		if err != nil {
			return nil, err
		}
		square := len(a.Shape) == 2 && a.Shape[0] == a.Shape[1]
		if !square || a.Shape[0] < 1 || a.Shape[0] > maxOrder {
			return nil, fmt.Errorf("%s has shape %v; give a square matrix of 1 to %d rows", path, a.Shape, maxOrder)
		}
		inputs = append(inputs, a)
	}
	first := inputs[0]
	for _, other := range inputs[1:] {
		if other.Shape[0] != first.Shape[0] {
			return nil, fmt.Errorf("%s has %d rows and %s has %d; give matrices of one size",
				first.Path, first.Shape[0], other.Path, other.Shape[0])
		}
	}
	blocks := kit.Pieces(first.Shape[0], side)
	return inputs, r.Set("blocks", blocks)
}

// inDefaultPattern reports whether block (i, j) is present in the default sparse matrix. The pattern is that of the
// sparse LU example from Barcelona that comes with CellSs's successors.
func inDefaultPattern(i, j int) bool {
	nearDiagonal := max(i-j, j-i) <= 1
	bothEven := i%2 == 0 && j%2 == 0
	return nearDiagonal || (bothEven && min(i, j)%3 == 0)
}

// findPattern records which blocks of LU's input are present; the diagonal blocks always are. The pattern decides
// which tasks run, so a user's matrix is read here even in fast mode, which otherwise loads no data.
func (p *problem) findPattern() (err error) {
	present := inDefaultPattern
	if p.inputs != nil {
		p.a, err = p.read(p.inputs[0])
		if err != nil {
			return err
		}
		present = func(i, j int) bool { return i == j || p.a.blocks[i*p.blocks+j] != nil }
	}
	for i := range p.blocks {
		for j := range p.blocks {
			p.pattern = append(p.pattern, present(i, j))
		}
	}
	return nil
}

// Load sets p.a and, for a product, p.b. Both are padded to whole blocks.
func (p *problem) Load() (err error) {
	switch {
	case p.inputs == nil:
		p.generateInputs()
	case p.isLU():
		// findPattern has read A. Pad it with an identity matrix, so that the extra rows have nonzero pivots.
		for i := p.order; i < p.blocks*side; i++ {
			p.a.set(i, i, 1)
		}
	default:
		p.a, err = p.read(p.inputs[0])
		if err != nil {
			return err
		}
		p.b, err = p.read(p.inputs[1])
	}
	return err
}

// read loads a user's matrix, and pads it with zeros to whole blocks. A block of zeros stays absent.
func (p *problem) read(input *kit.Array) (matrix, error) {
	values, err := kit.LoadFinite[float32](input)
	if err != nil {
		return matrix{}, err
	}
	m := newMatrix(p.blocks)
	for i := range p.order {
		row := values[i*p.order:][:p.order]
		for j, v := range row {
			if v != 0 {
				m.set(i, j, v)
			}
		}
	}
	return m, nil
}

// generateInputs makes random inputs with entries between -1 and 1. For LU it then replaces the diagonal by
// larger entries.
func (p *problem) generateInputs() {
	var seed uint64 // each block takes the next
	noise := func() matrix {
		m := newMatrix(p.blocks)
		for i := range m.blocks {
			if !p.isLU() || p.pattern[i] {
				seed++
				m.blocks[i] = kit.Noise[float32](side*side, seed, -1, 1)
			}
		}
		return m
	}
	p.a = noise()
	if !p.isLU() {
		p.b = noise()
		return
	}
	// The eigenvalues of such noise lie within about √(order/3) of zero. A diagonal of about 3.5 times that is large
	// enough to need no pivoting, and small enough that every update shows in the result.
	diagonal := float32(2 * math.Sqrt(float64(p.order)))
	for i := range p.order {
		p.a.set(i, i, diagonal)
	}
}

// Save writes the output without its padding.
func (p *problem) Save(path string) error {
	values := make([]float32, 0, p.order*p.order)
	for i := range p.order {
		for j := range p.order {
			values = append(values, p.c.at(i, j))
		}
	}
	return kit.Save(path, values, p.order, p.order)
}
