package images

import (
	"encoding/binary"
	"slices"
)

// deinterleave fills m's channels from rows that start stride bytes apart in pix. Each pixel has one big-endian sample
// for each channel.
func (m *Image) deinterleave(pix []byte, stride int) {
	channels := m.Channels()
	size := sampleBytes(m.Maxval)
	step := size * len(channels) // bytes of a pixel
	for y := range m.Height {
		for c, channel := range channels {
			from := pix[y*stride+c*size:]
			to := channel[y*m.Width:][:m.Width]
			if size == 1 {
				for x := range to {
					to[x] = uint16(from[x*step])
				}
				continue
			}
			for x := range to {
				to[x] = binary.BigEndian.Uint16(from[x*step:])
			}
		}
	}
}

// interleave returns big-endian pixels made of the given channels of m, scaled from 0..m.Maxval to 0..maxval.
// Samples above m.Maxval are clipped. A nil channel has all its bits set, which as alpha means opaque.
func (m *Image) interleave(maxval int, channels ...[]uint16) []byte {
	scale := make([]uint16, m.Maxval+1)
	for v := range scale {
		scale[v] = uint16(divideRounding(v*maxval, m.Maxval))
	}
	size := sampleBytes(maxval)
	step := size * len(channels) // bytes of a pixel
	pix := slices.Repeat([]byte{0xff}, m.Width*m.Height*step)
	for c, channel := range channels {
		for i, v := range channel {
			v = scale[min(int(v), m.Maxval)]
			at := i*step + c*size
			if size == 1 {
				pix[at] = byte(v)
			} else {
				binary.BigEndian.PutUint16(pix[at:], v)
			}
		}
	}
	return pix
}
