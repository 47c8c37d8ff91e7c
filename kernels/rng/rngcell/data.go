package rngcell

import "github.com/cellbench/cellbench/kernels/kit"

// Load has nothing to do, since the keys are the only inputs.
func (p *problem) Load() error { return nil }

func (p *problem) Save(path string) error {
	numbers := p.output(0, p.n)
	if p.Case() == "hammersley" {
		return kit.Save(path, numbers, p.n/pointWords, pointWords)
	}
	return kit.Save(path, numbers, p.n)
}
