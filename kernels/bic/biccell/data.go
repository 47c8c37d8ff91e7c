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
// Training finds about one eigenvector per difference, and keeps bic.DefaultCutoff percent of them. So the rank of
// the differences must be at least that percentage of their number. Random pairs fall short of the rank that all the
// pairs would have, so rankPercent is well above the cutoff. The margin is a choice: more people take longer to draw.
func (p *problem) people() int {
	const (
		rankPercent   = 90        // the rank of all the same-person pairs, as a percentage of the differences
		rankPerPerson = shots - 1 // the rank of the differences between one person's images
		sparePeople   = 2         // so that even the smallest training has two people to tell apart
	)
	rank := p.Int("differences") * rankPercent / 100
	toTrain := rank/rankPerPerson + sparePeople
	if p.trains() {
		return toTrain
	}
	toProject := kit.Pieces(p.Int("images"), shots)
	return max(toTrain, toProject)
}
