package peak

import "fmt"

// Verify checks that every lane counted all its multiply-adds.
func (p *problem) Verify() error {
	for i, got := range p.sums {
		if got != depth*trips {
			return fmt.Errorf("sum %d is %g, not %d", i, got, depth*trips)
		}
	}
	return nil
}
