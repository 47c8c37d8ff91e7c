package codec

import host "github.com/cellbench/cellbench/internal/simd"

// ReconstructNatively is [Batch.Reconstruct], with the host's vector instructions where we have code for them.
func (b *Batch) ReconstructNatively(fetched *Fetched, tiles *Tiles) {
	if host.Best == host.Portable {
		b.Reconstruct(fetched, tiles)
		return
	}
	for i := range b.predictions[:b.predictionCount] {
		avx2{}.predict(&b.predictions[i], fetched, tiles)
	}
	for i := range b.blocks[:b.blockCount] {
		avx2{}.add(&b.blocks[i], &b.places[i], tiles)
	}
}

// avx2 has the loops of x86.
type avx2 struct{}

// These are patterns for x86's shuffle, which takes the bytes of one quad, or with z a zero.
var (
	// stripShuffles take 16 bytes from one on, as those of the left strip and those of the right.
	stripShuffles [QuadBytes + 1][2]samples
	// laneWidening takes a lane's bytes as halfwords, and laneSpreading takes eight bytes to the lane.
	laneWidening, laneSpreading [lanes]samples
	// allZ gives only zeros. As a mask it is true, and noZ is false.
	allZ, noZ samples
)

func init() {
	for i := range allZ {
		allZ[i] = z
	}
	for shift := range stripShuffles {
		stripShuffles[shift] = [2]samples{allZ, allZ}
		for i := range QuadBytes {
			from := shift + i
			stripShuffles[shift][from/QuadBytes][i] = uint8(from % QuadBytes)
		}
	}
	for lane, bytes := range laneBytes {
		laneWidening[lane] = allZ
		laneSpreading[lane] = allZ
		for i := range 8 {
			at := bytes.first + i*bytes.step
			laneWidening[lane][2*i] = uint8(at)
			laneSpreading[lane][at] = uint8(i)
		}
	}
}

func (avx2) predict(p *prediction, fetched *Fetched, tiles *Tiles) {
	second := &noZ
	if p.second {
		second = &allZ
	}
	predictAVX2((*samples)(&tiles[p.to]), (*samples)(&fetched[p.left]), (*samples)(&fetched[p.right]),
		int(p.height)*QuadBytes, int(p.step)*QuadBytes, int(p.down)*QuadBytes,
		&stripShuffles[p.shift], &stripShuffles[p.shift+p.across], second)
}

func (avx2) add(block *Block, at *place, tiles *Tiles) {
	widen := &laneWidening[at.lane]
	if at.intra {
		widen = &allZ
	}
	addAVX2((*samples)(&tiles[at.to]), int(at.step)*QuadBytes, (*[8]int16)(&block[0]), widen, &laneSpreading[at.lane])
}
