package mpeg2cell

import (
	"fmt"
	"hash/crc32"
	"image"

	"github.com/cellbench/cellbench/kernels/mpeg2"
)

// checksums returns the CRC-32 of each frame.
func checksums(frames mpeg2.Frames) (sums []uint32, err error) {
	err = frames(func(frame *image.YCbCr) error {
		sum := uint32(0)
		for _, plane := range [][]byte{frame.Y, frame.Cb, frame.Cr} {
			sum = crc32.Update(sum, crc32.IEEETable, plane)
		}
		sums = append(sums, sum)
		return nil
	})
	return sums, err
}

// Verify compares the frames with those that Load has decoded, by their checksums.
func (p *problem) Verify() error {
	for i, want := range p.want {
		if i >= len(p.got) || p.got[i] != want {
			return fmt.Errorf("frame %d is not that of the host's decoder", i+1)
		}
	}
	if len(p.got) > len(p.want) {
		return fmt.Errorf("there are %d frames, but the host's decoder has %d", len(p.got), len(p.want))
	}
	return nil
}
