package fftcell

import (
	"fmt"
	"math"
	"math/cmplx"
	"slices"

	"github.com/cellbench/cellbench/internal/arrays"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/internal/sizes"
)

// open takes the size from the header of the user's file, if there is one.
func open(r *kernels.Request) (*arrays.File, error) {
	if len(r.In) == 0 {
		return nil, nil
	}
	f, err := arrays.Open(r.In[0])
	if err != nil {
		return nil, err
	}
	if f.Len() > 1 && !slices.Contains(f.Shape, f.Len()) {
		return nil, fmt.Errorf("%s has the shape %v; fft takes one signal, so save one row or flatten it",
			f.Path, f.Shape)
	}
	return f, r.Set("n", f.Len())
}

func (p *problem) load(f *arrays.File) (err error) {
	p.signal, err = arrays.LoadFinite[complex64](f)
	if err != nil {
		return err
	}
	if err := checkRange(p.signal.Data); err != nil {
		return fmt.Errorf("%s: %w", f.Path, err)
	}
	return nil
}

// checkRange refuses a signal whose sums could overflow, or so faint that the
// SPU, which has no denormals, would lose digits of its transform.
func checkRange(signal []complex64) error {
	var sum, peak float64
	for _, x := range signal {
		size := cmplx.Abs(complex128(x))
		sum += size
		peak = max(peak, size)
	}
	switch {
	case sum > math.MaxFloat32/4:
		return fmt.Errorf("its magnitudes add up to %.2g, which could overflow single precision; scale it down", sum)
	case peak > 0 && peak < float64(len(signal))*sizes.Faintest:
		return fmt.Errorf("its largest magnitude is %.2g, which could underflow single precision; scale it up", peak)
	}
	return nil
}

func (p *problem) Save(path string) error { return arrays.Write(path, p.result) }
