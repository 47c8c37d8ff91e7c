package tdfircell

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"strings"

	"github.com/cellbench/cellbench/internal/arrays"
	"github.com/cellbench/cellbench/internal/files"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/internal/sizes"
	"github.com/cellbench/cellbench/kernels/tdfir"
)

func isDat(path string) bool { return strings.EqualFold(filepath.Ext(path), ".dat") }

func checkOutput(path string) error {
	switch {
	case isDat(path):
		return files.CheckWritable(path)
	case filepath.Ext(path) != "" && !arrays.IsArray(path):
		return fmt.Errorf("%s: end the output's name in .npy or .dat", path)
	}
	return arrays.CheckName(path)
}

// An input is a file of signals or of taps.
type input struct {
	tdfir.Matrix              // a .npy file's has no Data until it is loaded
	array        *arrays.File // nil for a .dat file
	vector       bool
}

// open takes the sizes from the user's files, if there are any.
func (p *problem) open(r *kernels.Request) (inputs []input, err error) {
	if len(r.In) == 0 {
		return nil, nil
	}
	inputs = make([]input, len(r.In))
	for i, path := range r.In {
		if inputs[i], err = openInput(path); err != nil {
			return nil, err
		}
	}
	for i, in := range inputs {
		if in.Rows > 1 && in.Cols == 1 && inputs[1-i].vector {
			return nil, fmt.Errorf("%s is a column, which would be %d filters of one value each; flatten it, or give both files a row for each filter",
				r.In[i], in.Rows)
		}
	}
	signals, bank := inputs[0], inputs[1]
	if signals.Rows != bank.Rows && min(signals.Rows, bank.Rows) > 1 {
		return nil, fmt.Errorf("%s has %d signals but %s has %d filters; give as many of each, or one for all",
			r.In[0], signals.Rows, r.In[1], bank.Rows)
	}
	p.vector = signals.vector && bank.vector
	filters := max(signals.Rows, bank.Rows)
	return inputs, cmp.Or(r.Set("filters", filters), r.Set("samples", signals.Cols), r.Set("taps", bank.Cols))
}

func openInput(path string) (in input, err error) {
	if isDat(path) {
		in.Matrix, err = readDat(path)
		return in, err
	}
	if in.array, err = arrays.Open(path); err != nil {
		return in, err
	}
	switch shape := in.array.Shape; len(shape) {
	case 0, 1:
		in.Rows = 1
		in.Cols = in.array.Len()
		in.vector = true
	case 2:
		in.Rows, in.Cols = shape[0], shape[1]
	default:
		return in, fmt.Errorf("%s has %d dimensions; give one row for each filter", path, len(shape))
	}
	return in, nil
}

func readDat(path string) (m tdfir.Matrix, err error) {
	const header = 20 // bytes
	data, err := files.Read(path, header+maxOutputs*sample)
	if err != nil {
		return m, err
	}
	if m, err = tdfir.ReadDat(bytes.NewReader(data)); err == nil {
		err = arrays.Array[complex64]{Shape: []int{m.Rows, m.Cols}, Data: m.Data}.CheckFinite()
	}
	if err != nil {
		return m, fmt.Errorf("%s: %w", path, err)
	}
	return m, nil
}

func (p *problem) load(inputs []input) error {
	for i, m := range []*tdfir.Matrix{&p.signals, &p.bank} {
		in := inputs[i]
		if in.array != nil {
			a, err := arrays.LoadFinite[complex64](in.array)
			if err != nil {
				return err
			}
			in.Data = a.Data
		}
		*m = repeatRow(in.Matrix, p.filters)
	}
	return p.checkRange()
}

// checkRange refuses data whose sums could overflow, or that are all so faint
// that they would lose digits.
func (p *problem) checkRange() error {
	var loudest float64
	for i := range p.filters {
		if p.reach(i) > math.MaxFloat32 {
			return fmt.Errorf("the output of filter %d could overflow single precision; scale the signal or the taps down",
				i)
		}
		_, signal := norms(p.signals.Row(i))
		_, tap := norms(p.bank.Row(i))
		loudest = max(loudest, min(signal, tap, signal*tap))
	}
	if loudest > 0 && loudest < sizes.Faintest {
		return fmt.Errorf("a signal, a filter or their product peaks at %.2g, which could underflow single precision; scale it up",
			loudest)
	}
	return nil
}

func (p *problem) Save(path string) error {
	if isDat(path) {
		return files.Write(path, func(w io.Writer) error { return tdfir.WriteDat(w, p.out, binary.LittleEndian) })
	}
	shape := []int{p.out.Rows, p.out.Cols}
	if p.vector {
		shape = shape[1:]
	}
	return arrays.Write(path, arrays.Array[complex64]{Shape: shape, Data: p.out.Data})
}
