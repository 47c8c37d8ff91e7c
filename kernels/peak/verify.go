package peak

import "fmt"

// Verify checks that every lane (vector element) of every sum equals the number of multiply-adds, each of which adds
// 1.
func (p *problem) Verify() error {
	for i, got := range p.sums {
		if got != depth*trips {
			return fmt.Errorf("sum %d is %g, not %d", i, got, depth*trips)
		}
	}
	return nil
}
