package codec

// loops are the hot loops, which each variant implements differently. All give the same bytes. The variant is a type
// parameter, so that the SPU's code calls the loops directly.
type loops interface {
	// predict does the motion compensation of one prediction.
	predict(p *prediction, fetched *Fetched, tiles *Tiles)
	// add takes the inverse DCT of a block, and adds the samples to their place in the tiles. It may overwrite the
	// block.
	add(block *Block, at *place, tiles *Tiles)
}

// reconstruct makes the tiles of a batch, with the loops of one variant.
func reconstruct[L loops](b *Batch, fetched *Fetched, tiles *Tiles) {
	var hot L
	for i := range b.predictions[:b.predictionCount] {
		hot.predict(&b.predictions[i], fetched, tiles)
	}
	for i := range b.blocks[:b.blockCount] {
		hot.add(&b.blocks[i], &b.places[i], tiles)
	}
}
