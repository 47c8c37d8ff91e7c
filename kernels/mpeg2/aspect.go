package mpeg2

// The two display aspect ratios of television: a whole picture's width to its height.
var (
	fourByThree   = Ratio{4, 3}
	sixteenByNine = Ratio{16, 9}
)

// displayAspects gives the display aspect ratio for each aspect_ratio_information that names one (table 6-3).
var displayAspects = map[int]Ratio{2: fourByThree, 3: sixteenByNine, 4: {221, 100}}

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

// aspect returns the sample aspect ratio, which is a sample's width to its height, or 0:0 if the stream does not say.
//
// By the standard (6.3.3), the display aspect ratio applies to the display's size, if the stream gives one. But many
// streams give a size and still mean the whole frame. So, as in ffmpeg, the size counts only if the whole frame then
// comes out as 4:3 or 16:9.
func (q *sequence) aspect() Ratio {
	const squareSamples = 1 // the aspect_ratio_information that names a sample's shape instead of the display's
	if q.aspectCode == squareSamples {
		return Ratio{1, 1}
	}
	display, known := displayAspects[q.aspectCode]
	if !known {
		return Ratio{}
	}
	if q.displayWidth > 0 && q.displayHeight > 0 {
		sample := sampleAspect(display, q.displayWidth, q.displayHeight)
		frame := sample.times(q.width, q.height)
		if frame == fourByThree || frame == sixteenByNine {
			return sample
		}
	}
	return sampleAspect(display, q.width, q.height)
}

// sampleAspect returns the sample aspect ratio of a picture of width x height samples whose whole shape is display.
func sampleAspect(display Ratio, width, height int) Ratio { return display.times(height, width) }
