package codec

func (b *Batch) ReconstructNatively(fetched *Fetched, tiles *Tiles) { b.Reconstruct(fetched, tiles) }
