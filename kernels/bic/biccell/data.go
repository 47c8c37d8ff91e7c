package biccell

import (
	"context"

	"github.com/cellbench/cellbench/kernels/bic"
)

// Load generates the faces, and chooses the pairs to train on. For a projection, it also trains, and then keeps only
// the faces to project.
func (p *problem) Load() (err error) {
	const seed = 1
	ctx := context.Background()
	studio := bic.StudioFor(p.imagesToProject(), p.Int("differences"), seed)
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
	p.faces = p.faces[:p.imagesToProject()]
	return err
}

// imagesToProject returns the number of images that the problem projects. A training projects none.
func (p *problem) imagesToProject() int {
	if p.trains() {
		return 0
	}
	return p.Int("images")
}
