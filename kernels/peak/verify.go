package peak

import "fmt"

// Verify checks that every lane (vector element) of every sum has counted all its multiply-adds.
func (p *problem) Verify() error {
	const want = depth * trips // each multiply-add adds 1
	for i, got := range p.sums {
		if got != want {
			lane := i % p.lanesPerSum()
			sum := i / p.lanesPerSum() // counted over all the SPEs
			spe := sum / chains        // each SPE has chains sums
			return fmt.Errorf("lane %d of sum %d on SPE %d is %g, not %d", lane, sum%chains, spe, got, want)
		}
	}
	return nil
}
