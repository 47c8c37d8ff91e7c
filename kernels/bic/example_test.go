package bic_test

import (
	"context"
	"fmt"
	"log"

	"github.com/cellbench/cellbench/kernels/bic"
)

func Example() {
	ctx := context.Background()
	studio := bic.Studio{People: 6, Shots: 4, Seed: 1}
	faces, err := studio.Faces(ctx) // or bic.Preprocess, or bic.ReadFaces
	if err != nil {
		log.Fatal(err)
	}
	pairs, err := bic.DrawPairs(studio.List(), 20, 1)
	if err != nil {
		log.Fatal(err)
	}
	var engine bic.Engine
	model, err := engine.Train(ctx, faces, pairs, bic.DefaultCutoff)
	if err != nil {
		log.Fatal(err)
	}
	d, err := engine.Project(ctx, model, faces)
	if err != nil {
		log.Fatal(err)
	}
	id, err := bic.Identify(ctx, d.Source(d.ML), studio.Query(1))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(id.Rankings[0].Probe, "looks most like", id.Rankings[0].Matches[0].Name)
	// Output: 00001aa.sfi looks most like 00001ab.sfi
}
