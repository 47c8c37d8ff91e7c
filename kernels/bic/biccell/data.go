package biccell

import (
	"context"

	"github.com/cellbench/cellbench/kernels/bic"
	"github.com/cellbench/cellbench/kernels/kit"
)

// Load draws the faces and the pairs to train on. For a projection, it also trains.
func (p *problem) Load() (err error) {
	const (
		seed  = 1
		shots = 4 // of each person
	)
	ctx := context.Background()
	differences := p.Int("differences")
	// The differences among a person's four shots span three directions. So this many people span at least
	// 0.9*differences directions, safely more than the 60% of the eigenvectors that training keeps.
	people := differences*3/10 + 2
	if !p.trains() {
		people = max(people, kit.Pieces(p.Int("images"), shots))
	}
	studio := bic.Studio{People: people, Shots: shots, Seed: seed}
	p.faces, err = studio.Faces(ctx)
	if err != nil {
		return err
	}
	p.pairs, err = bic.DrawPairs(studio.List(), differences, seed)
	if err != nil || p.trains() {
		return err
	}
	p.model, err = bic.Engine{}.Train(ctx, p.faces, p.pairs, bic.DefaultCutoff)
	p.faces = p.faces[:p.Int("images")]
	return err
}
