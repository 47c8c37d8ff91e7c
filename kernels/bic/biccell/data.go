package biccell

import (
	"context"

	"github.com/cellbench/cellbench/kernels/bic"
	"github.com/cellbench/cellbench/kernels/kit"
)

// shots is the number of generated images of each person.
const shots = 4

// Load generates the faces, and chooses the pairs to train on. For a projection, it also trains, and then keeps only
// the faces to project.
func (p *problem) Load() (err error) {
	const seed = 1
	ctx := context.Background()
	studio := bic.Studio{People: p.people(), Shots: shots, Seed: seed}
	p.faces, err = studio.Faces(ctx)
	if err != nil {
		return err
	}
	p.pairs, err = bic.DrawPairs(studio.List(), p.Int("differences"), seed)
	if err != nil {
		return err
	}
	if p.trains() {
		return nil
	}
	p.model, err = bic.Engine{}.Train(ctx, p.faces, p.pairs, bic.DefaultCutoff)
	p.faces = p.faces[:p.Int("images")]
	return err
}

// people returns how many people to generate: enough to train on, and to supply any images to project.
//
// Training keeps bic.DefaultCutoff percent of the eigenvectors, so the differences must span more directions than
// that. The pairs are chosen at random and miss some directions, so the people supply a good many more. The margin is
// a choice: each further person takes time to draw.
func (p *problem) people() int {
	const (
		suppliedPercent     = 90        // the directions that the people supply, as a percentage of the differences
		directionsPerPerson = shots - 1 // that the differences between one person's images span
		sparePeople         = 2         // so that even the smallest training has two people to tell apart
	)
	directions := p.Int("differences") * suppliedPercent / 100
	toTrain := directions/directionsPerPerson + sparePeople
	if p.trains() {
		return toTrain
	}
	toProject := kit.Pieces(p.Int("images"), shots)
	return max(toTrain, toProject)
}
