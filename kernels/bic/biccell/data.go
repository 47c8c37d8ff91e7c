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
	// Training keeps bic.DefaultCutoff percent of the eigenvectors, and the differences must span more directions than
	// that. The pairs are drawn at random and miss some directions, so the people offer a good many more.
	const (
		offeredPercent      = 90 // the directions that the people offer, as a percentage of the differences
		directionsPerPerson = shots - 1
		sparePeople         = 2 // so that even the smallest training has two people to tell apart
	)
	directions := differences * offeredPercent / 100
	people := directions/directionsPerPerson + sparePeople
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
