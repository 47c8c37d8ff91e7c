package peak

import "fmt"

// Verify checks that every lane (vector element) of every sum has counted all its multiply-adds.
func (p *problem) Verify() error {
	const want = depth * trips // each multiply-add adds 1
	for i, got := range p.sums {
		if got != want {
			return fmt.Errorf("sum %d is %g, not %d", i, got, want)
		}
	}
	return nil
}
