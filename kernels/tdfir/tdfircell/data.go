package tdfircell

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"github.com/cellbench/cellbench/internal/arrays"
	"github.com/cellbench/cellbench/internal/files"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/kit"
	"github.com/cellbench/cellbench/kernels/tdfir"
)

// isDat reports whether a path has the extension of the HPEC Challenge's own format. That suite of benchmarks
// defines this kernel.
func isDat(path string) bool { return files.Extension(path) == ".dat" }

// checkOutput returns an error if Save could not write to path. An empty path asks for no output, and is accepted.
func checkOutput(path string) error {
	switch {
	case isDat(path):
		return files.CheckWritable(path)
	case filepath.Ext(path) != "" && !kit.IsArray(path):
		return fmt.Errorf("%s: end the output's name in .npy or .dat", path)
	}
	return kit.CheckArrayName(path)
}

// An input is a file of signals or of taps.
type input struct {
	tdfir.Matrix // for a .npy file, Data is nil until the file is loaded
	path         string
	array        *kit.Array // nil for a .dat file
	vector       bool       // the file is a .npy file with no axis for the filters
}

// inputs are the user's two files.
type inputs struct{ signals, bank input }

// open opens the user's files of signals and taps, and sets the size keys from them. A request has both files or
// neither, and open returns nil for neither.
func open(r *kernels.Request) (*inputs, error) {
	if len(r.In) == 0 {
		return nil, nil
	}
	signals, err := openInput(r.In[0])
	if err != nil {
		return nil, err
	}
	bank, err := openInput(r.In[1])
	if err != nil {
		return nil, err
	}
	if err := signals.checkColumn(bank); err != nil {
		return nil, err
	}
	if err := bank.checkColumn(signals); err != nil {
		return nil, err
	}
	oneForAll := signals.Rows == 1 || bank.Rows == 1
	if signals.Rows != bank.Rows && !oneForAll {
		return nil, fmt.Errorf("%s has %d signals but %s has %d filters; give as many of each, or one for all",
			signals.path, signals.Rows, bank.path, bank.Rows)
	}
	if err := r.Set("filters", max(signals.Rows, bank.Rows)); err != nil {
		return nil, err
	}
	if err := r.Set("samples", signals.Cols); err != nil {
		return nil, err
	}
	if err := r.Set("taps", bank.Cols); err != nil {
		return nil, err
	}
	return &inputs{signals: signals, bank: bank}, nil
}

// checkColumn refuses a single column if the other file is a vector, since the column may be meant as a vector too.
func (in input) checkColumn(other input) error {
	isColumn := in.Rows > 1 && in.Cols == 1
	if isColumn && other.vector {
		return fmt.Errorf("%s is a column, which would be %d filters of one value each; "+
			"flatten it, or give both files a row for each filter", in.path, in.Rows)
	}
	return nil
}

// openInput reads the whole of a .dat file, but only the header of a .npy file.
func openInput(path string) (in input, err error) {
	in.path = path
	if isDat(path) {
		in.Matrix, err = readDat(path)
		return in, err
	}
	in.array, err = kit.OpenArray(path)
	if err != nil {
		return in, err
	}
	shape := in.array.Shape
	switch len(shape) {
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

// readDat reads a .dat file, and refuses values that are not finite.
func readDat(path string) (m tdfir.Matrix, err error) {
	const longestHeader = 5 * 4 // bytes: words for the magic number, the options, the number of axes and two lengths
	data, err := files.Read(path, longestHeader+maxOutputs*sampleBytes)
	if err != nil {
		return m, err
	}
	m, err = tdfir.ReadDat(bytes.NewReader(data))
	if err == nil {
		err = arrays.Array[complex64]{Shape: []int{m.Rows, m.Cols}, Data: m.Data}.CheckFinite()
	}
	if err != nil {
		return m, fmt.Errorf("%s: %w", path, err)
	}
	return m, nil
}

// Load reads the user's signals and taps and checks their range, or makes noise if there are no files.
func (p *problem) Load() (err error) {
	p.out = tdfir.New(p.filters, p.samples+p.taps-1)
	if !p.fromUser() {
		const signalSeed, tapSeed = 1, 2
		p.signals = repeatRow(noise(1, p.samples, signalSeed), p.filters)
		p.bank = noise(p.filters, p.taps, tapSeed)
		return nil
	}
	p.signals, err = p.inputs.signals.load(p.filters)
	if err != nil {
		return err
	}
	p.bank, err = p.inputs.bank.load(p.filters)
	if err != nil {
		return err
	}
	return p.checkRange()
}

// load returns the input with a row for each filter.
func (in input) load(filters int) (_ tdfir.Matrix, err error) {
	if in.array != nil {
		in.Data, err = kit.LoadFinite[complex64](in.array)
		if err != nil {
			return tdfir.Matrix{}, err
		}
	}
	return repeatRow(in.Matrix, filters), nil
}

// noise returns a matrix whose real and imaginary parts are uniform from 0 to 1, as in HPEC's data.
func noise(rows, cols int, seed uint64) tdfir.Matrix {
	return tdfir.Matrix{Rows: rows, Cols: cols, Data: kit.ComplexNoise(rows*cols, seed, 0, 1)}
}

// repeatRow returns m if it already has the given number of rows. Otherwise m must have one row, which is repeated.
func repeatRow(m tdfir.Matrix, rows int) tdfir.Matrix {
	if m.Rows == rows {
		return m
	}
	return tdfir.Matrix{Rows: rows, Cols: m.Cols, Data: slices.Repeat(m.Data, rows)}
}

// checkRange refuses data whose sums could overflow in any filter. It also refuses data if every filter is in danger
// of underflow.
func (p *problem) checkRange() error {
	var peak, bound float64 // the greatest in the bank
	for i := range p.filters {
		_, signalMax := norms(p.signals.Row(i))
		_, tapMax := norms(p.bank.Row(i))
		filterPeak := min(signalMax, tapMax, signalMax*tapMax) // whichever is closest to underflow
		peak = max(peak, filterPeak)
		bound = max(bound, p.partialSumBound(i))
	}
	return kit.CheckRange("a signal, a filter or their product", peak, bound)
}

// Save writes the outputs as a .dat or .npy file. A .npy file holds a vector if both inputs were vectors.
func (p *problem) Save(path string) error {
	if isDat(path) {
		return files.Write(path, func(w io.Writer) error { return tdfir.WriteDat(w, p.out, binary.LittleEndian) })
	}
	if p.fromUser() && p.inputs.signals.vector && p.inputs.bank.vector {
		return kit.Save(path, p.out.Data, p.out.Cols)
	}
	return kit.Save(path, p.out.Data, p.out.Rows, p.out.Cols)
}
