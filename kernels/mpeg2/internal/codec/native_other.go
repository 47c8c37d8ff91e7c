//go:build !amd64

package codec

// ReconstructNatively is [Batch.Reconstruct], with the host's vector instructions where we have code for them.
func (b *Batch) ReconstructNatively(fetched *Fetched, tiles *Tiles) { b.Reconstruct(fetched, tiles) }
