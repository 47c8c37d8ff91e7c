package tdfircell

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/cellbench/cellbench/internal/arrays"
	"github.com/cellbench/cellbench/internal/files"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/tdfir"
)

func isDat(path string) bool { return strings.EqualFold(filepath.Ext(path), ".dat") }

func checkOutput(path string) error {
	if !isDat(path) && arrays.CheckName(path) != nil {
		return fmt.Errorf("%s: end the output's name in .npy or .dat", path)
	}
	return nil
}

// read takes the signals and the taps, and the sizes, from the user's files.
func (p *problem) read(r *kernels.Request) error {
	p.vector = true
	for i, m := range []*tdfir.Matrix{&p.signals, &p.bank} {
		a, err := readArray(r.In[i])
		if err != nil {
			return err
		}
		if err := a.CheckFinite(); err != nil {
			return fmt.Errorf("%s: %w", r.In[i], err)
		}
		if len(a.Shape) > 2 {
			return fmt.Errorf("%s has %d dimensions; give one row for each filter", r.In[i], len(a.Shape))
		}
		*m = tdfir.Matrix{Rows: 1, Cols: len(a.Data), Data: a.Data}
		if len(a.Shape) == 2 {
			m.Rows, m.Cols, p.vector = a.Shape[0], a.Shape[1], false
		}
	}
	if p.signals.Rows != p.bank.Rows && min(p.signals.Rows, p.bank.Rows) > 1 {
		return fmt.Errorf("%s has %d signals but %s has %d filters; give as many of each, or one for all", r.In[0], p.signals.Rows, r.In[1], p.bank.Rows)
	}
	return cmp.Or(r.Set("filters", max(p.signals.Rows, p.bank.Rows)), r.Set("samples", p.signals.Cols), r.Set("taps", p.bank.Cols))
}

func readArray(path string) (a arrays.Array[complex64], err error) {
	if !isDat(path) {
		return arrays.Read[complex64](path)
	}
	f, err := os.Open(path)
	if err != nil {
		return a, err
	}
	defer f.Close()
	m, err := tdfir.ReadDat(f)
	if err != nil {
		return a, fmt.Errorf("%s: %w", path, err)
	}
	return arrays.Array[complex64]{Shape: []int{m.Rows, m.Cols}, Data: m.Data}, nil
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
