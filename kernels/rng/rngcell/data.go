package rngcell

import "github.com/cellbench/cellbench/kernels/kit"

// Load has nothing to do, since the experiment's keys determine the numbers and no file is read.
func (p *problem) Load() error { return nil }

// Save writes all the numbers as an array. The Hammersley set has a row for each point.
func (p *problem) Save(path string) error {
	numbers := p.output(0, p.n)
	if p.Case() == "hammersley" {
		return kit.Save(path, numbers, p.n/pointWords, pointWords)
	}
	return kit.Save(path, numbers, p.n)
}
