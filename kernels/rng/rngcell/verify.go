package rngcell

import "fmt"

// Verify makes every number again, one at a time.
func (p *problem) Verify() error {
	const batch = 1 << 14
	for worker := range p.Workers() {
		s := p.share(worker)
		for first := s.first; first < s.end; first += batch {
			for i, got := range p.output(first, min(batch, s.end-first)) {
				want := s.next()
				if got != want {
					return fmt.Errorf("number %d is %d, not %d", first+i, got, want)
				}
			}
		}
	}
	return nil
}
