package cdocell

import (
	"fmt"
	"slices"

	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/kit"
)

// probabilities returns the chance of default of each name, which is a borrower in the portfolio. If the user gave a
// file, it reads them from the file, and sets the key "names" to their number. Otherwise every name has the chance
// in the key "default".
func probabilities(r *kernels.Request) ([]float64, error) {
	if len(r.In) == 0 {
		return slices.Repeat([]float64{r.Float("default")}, r.Int("names")), nil
	}
	path := r.In[0]
	if r.Value("default") != defaultKey.Default {
		return nil, fmt.Errorf("both default=%s and %s give the probabilities; leave one out", r.Value("default"), path)
	}
	a, err := kit.OpenVector(path)
	if err != nil {
		return nil, err
	}
	if err := r.Set("names", a.Len()); err != nil {
		return nil, err
	}
	chances, err := kit.Load[float64](a)
	if err != nil {
		return nil, err
	}
	for i, chance := range chances {
		if !(chance >= 0 && chance <= 1) { // so that a NaN fails
			return nil, fmt.Errorf("%s: element %d is %g; a probability is from 0 to 1", path, i, chance)
		}
	}
	return chances, nil
}

// Load has nothing to do. Plan needs the probabilities, so prepare has already read them.
func (p *problem) Load() error { return nil }

// Save writes a row for each tranche: its two bounds, its estimated loss and that estimate's standard error.
func (p *problem) Save(path string) error {
	const columns = 4
	var rows []float64
	for i, t := range p.tranches {
		rows = append(rows, t.Attach, t.Detach, p.losses[i].Mean, p.losses[i].StandardError)
	}
	return kit.Save(path, rows, len(p.tranches), columns)
}
