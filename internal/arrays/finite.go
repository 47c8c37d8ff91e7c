package arrays

import (
	"fmt"

	"github.com/cellbench/cellbench/internal/finite"
)

// LoadFinite is like [Load], but rejects NaN and infinity. The Cell's vector cores, the SPUs, have no such values in
// single precision.
func LoadFinite[T Element](f *File) (Array[T], error) {
	a, err := Load[T](f)
	if err != nil {
		return a, err
	}
	if err := a.CheckFinite(); err != nil {
		return a, fmt.Errorf("%s: %w", f.Path, err)
	}
	return a, nil
}

// CheckFinite returns an error that names the first NaN or infinity, if any.
func (a Array[T]) CheckFinite() error {
	for i, v := range a.Data {
		if !finite.Is(v) {
			const fortran = false // an Array is in C order
			return fmt.Errorf("element %s is %v: replace NaN and infinity, for example with numpy.nan_to_num",
				position(i, a.Shape, fortran), v)
		}
	}
	return nil
}
