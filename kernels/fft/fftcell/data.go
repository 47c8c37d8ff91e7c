package fftcell

import (
	"math/cmplx"

	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/kit"
)

// open reads the header of the user's file and sets the key n from it. It returns nil if there is no file.
func open(r *kernels.Request) (*kit.Array, error) {
	if len(r.In) == 0 {
		return nil, nil
	}
	input, err := kit.OpenVector(r.In[0])
	if err != nil {
		return nil, err
	}
	return input, r.Set("n", input.Len())
}

// Load allocates the result. It reads the user's signal and checks its range, or makes noise if there is no file.
func (p *problem) Load() (err error) {
	p.result = make([]complex64, p.n)
	if p.input == nil {
		const seed = 1
		p.signal = kit.ComplexNoise(p.n, seed, -1, 1)
		return nil
	}
	p.signal, err = kit.LoadFinite[complex64](p.input)
	if err != nil {
		return err
	}
	return p.checkRange()
}

// checkRange refuses a signal whose sums could overflow, or that would be too small once divided by n. Only an
// inverse transform divides by n, but both directions have the same limits.
func (p *problem) checkRange() error {
	// No result exceeds the sum of all magnitudes, but a partial result may, by up to this factor. It is rounded up
	// from 1/cos 72°, the reciprocal of the smallest cosine that [complexOps.butterfly] factors out.
	const growth = 4
	var sum, peak float64
	for _, x := range p.signal {
		magnitude := cmplx.Abs(complex128(x))
		sum += magnitude
		peak = max(peak, magnitude)
	}
	return kit.CheckRange("the transform of "+p.input.Path, peak/float64(p.n), growth*sum)
}

// Save writes the result to path, in the shape of the user's array if there is one.
func (p *problem) Save(path string) error {
	if p.input == nil {
		return kit.Save(path, p.result, p.n)
	}
	return kit.Save(path, p.result, p.input.Shape...)
}
