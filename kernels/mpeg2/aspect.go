package mpeg2

// The two shapes of a television picture, as width to height.
var (
	fourByThree   = Ratio{4, 3}
	sixteenByNine = Ratio{16, 9}
)

// shapes gives the ratio of the displayed picture's width to its height for each aspect_ratio_information (table 6-3).
var shapes = map[int]Ratio{2: fourByThree, 3: sixteenByNine, 4: {221, 100}}

// readDisplayExtension reads the size of the display from a sequence display extension.
func (q *sequence) readDisplayExtension(r *bitReader) {
	const sideBits = 14
	r.skip(3) // video_format
	describesColours := r.flag()
	if describesColours {
		r.skip(8 + 8 + 8) // the primaries, the transfer characteristics and the matrix
	}
	q.displayWidth = r.take(sideBits)
	r.skip(1) // a marker
	q.displayHeight = r.take(sideBits)
}

// aspect returns the ratio of a sample's width to its height, or 0:0 if the stream does not say.
//
// By the standard (6.3.3), the shape is that of the display, if the stream gives the display's size. But many streams
// give a size and still mean the whole frame. So, as in ffmpeg, the size counts only if it gives the whole frame the
// shape of a television picture.
func (q *sequence) aspect() Ratio {
	const squareSamples = 1 // an aspectCode
	if q.aspectCode == squareSamples {
		return Ratio{1, 1}
	}
	shape, known := shapes[q.aspectCode]
	if !known {
		return Ratio{}
	}
	if q.displayWidth > 0 && q.displayHeight > 0 {
		sample := shape.times(q.displayHeight, q.displayWidth)
		frame := sample.times(q.width, q.height)
		if frame == fourByThree || frame == sixteenByNine {
			return sample
		}
	}
	return shape.times(q.height, q.width)
}
