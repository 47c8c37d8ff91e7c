package cellsscell

import (
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/internal/arrays"
	"github.com/cellbench/cellbench/kernels"
)

// A matrix is n by n blocks, row by row. An absent block is nil, and stands for
// zeros; one whose values fast mode does not need is empty.
type matrix struct {
	n      int
	blocks [][]float32
}

func newMatrix(n int) matrix { return matrix{n, make([][]float32, n*n)} }

func (m matrix) at(i, j int) float32 {
	if block := m.blocks[i/side*m.n+j/side]; block != nil {
		return block[i%side*side+j%side]
	}
	return 0
}

func (m matrix) set(i, j int, v float32) {
	block := &m.blocks[i/side*m.n+j/side]
	if *block == nil {
		*block = make([]float32, side*side)
	}
	(*block)[i%side*side+j%side] = v
}

// pattern says which blocks are present. Those of the diagonal always are.
func (m matrix) pattern() []bool {
	present := make([]bool, len(m.blocks))
	for i, block := range m.blocks {
		present[i] = block != nil || i/m.n == i%m.n
	}
	return present
}

// A resident is a matrix in the chip's memory, block after block.
type resident cellmodel.EA

func (r resident) block(i int) cellmodel.EA { return cellmodel.EA(r).Add(i * blockBytes) }

func (m matrix) put(chip *cellmodel.Chip) resident {
	r := resident(chip.Alloc(len(m.blocks) * blockBytes))
	for i := 0; chip.Mode == cellmodel.Exact && i < len(m.blocks); i++ {
		cellmodel.Put(chip, r.block(i), m.blocks[i])
	}
	return r
}

func (r resident) get(chip *cellmodel.Chip, n int, present func(block int) bool) matrix {
	m := newMatrix(n)
	for i := range m.blocks {
		if chip.Mode == cellmodel.Exact && present(i) {
			m.blocks[i] = make([]float32, side*side)
			cellmodel.Get(chip, r.block(i), m.blocks[i])
		}
	}
	return m
}

// barcelona is the block pattern of the sparse LU example that comes with CellSs's
// successors.
func barcelona(i, j int) bool {
	return max(i-j, j-i) <= 1 || i%2 == 0 && j%2 == 0 && min(i, j)%3 == 0
}

// makeUp makes inputs with entries between -1 and 1.
func (p *problem) makeUp(r *kernels.Request) {
	n, source := r.Int("blocks"), rand.New(rand.NewPCG(1, 0))
	random := func(present func(i, j int) bool) matrix {
		m := newMatrix(n)
		for i := range m.blocks {
			if present(i/n, i%n) {
				m.blocks[i] = []float32{}
				for r.Data && len(m.blocks[i]) < side*side {
					m.blocks[i] = append(m.blocks[i], 2*source.Float32()-1)
				}
			}
		}
		return m
	}
	if p.order = n * side; r.Case() != "sparselu" {
		dense := func(i, j int) bool { return true }
		p.a, p.b = random(dense), random(dense)
		return
	}
	// The diagonal is large enough to need no pivoting, and small enough that
	// every update shows in the result.
	p.a = random(barcelona)
	for i := 0; r.Data && i < p.order; i++ {
		p.a.set(i, i, float32(2*math.Sqrt(float64(p.order))))
	}
}

// read takes the inputs from files, and pads them to whole blocks: with zeros,
// and for LU with ones on the diagonal.
func (p *problem) read(r *kernels.Request) error {
	for i, path := range r.In {
		file, err := arrays.Read[float32](path)
		if err != nil {
			return err
		}
		if err := file.CheckFinite(); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		if len(file.Shape) != 2 || file.Shape[0] != file.Shape[1] || file.Shape[0] < 1 || file.Shape[0] > maxBlocks*side {
			return fmt.Errorf("%s has shape %v; give a square matrix of 1 to %d rows", path, file.Shape, maxBlocks*side)
		}
		if i > 0 && file.Shape[0] != p.order {
			return fmt.Errorf("%s has %d rows and %s has %d; give matrices of one size", r.In[0], p.order, path, file.Shape[0])
		}
		p.order = file.Shape[0]
		m := newMatrix((p.order + side - 1) / side)
		for at, v := range file.Data {
			if v != 0 {
				m.set(at/p.order, at%p.order, v)
			}
		}
		*[]*matrix{&p.a, &p.b}[i] = m
	}
	for i := p.order; r.Case() == "sparselu" && i < p.a.n*side; i++ {
		p.a.set(i, i, 1)
	}
	return r.Set("blocks", p.a.n)
}

func (p *problem) Save(path string) error {
	file := arrays.Array[float32]{Shape: []int{p.order, p.order}, Data: make([]float32, p.order*p.order)}
	for at := range file.Data {
		file.Data[at] = p.c.at(at/p.order, at%p.order)
	}
	return arrays.Write(path, file)
}
