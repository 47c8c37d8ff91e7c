package loops

const (
	// BlockSize is the width and height of a tile of the output, in pixels. The slides do not give its value, so
	// this is the size that package warpcell chooses for the slides' variants.
	BlockSize = 64
	// Pitch is the number of pixels in a row of the source buffer. The slides make it twice the tile's width.
	Pitch = 2 * BlockSize
)

// Warp is the ANSI C code of the slides on the projective transform, for a tile that lies wholly within the source
// image. The tile dst starts at column minJ and row minI of the output. The buffer src starts at (xOffset, yOffset)
// of the source image. coeffs maps a pixel (column, row, 1) of the output to homogeneous coordinates in the source.
// As in C, arithmetic with the constants 1.0 and 256.0 is in double precision.
func Warp(dst, src []uint16, coeffs *[3][3]float32, minJ, minI, xOffset, yOffset int) {
	warp[float64](dst, src, coeffs, minJ, minI, xOffset, yOffset)
}

// WarpSingle is [Warp] in single precision throughout.
func WarpSingle(dst, src []uint16, coeffs *[3][3]float32, minJ, minI, xOffset, yOffset int) {
	warp[float32](dst, src, coeffs, minJ, minI, xOffset, yOffset)
}

// warp implements Warp and WarpSingle. F is the type of the floating-point constants. The short names, such as t1, df
// and fJ, are those of the slides.
func warp[F float32 | float64](dst, src []uint16, coeffs *[3][3]float32, minJ, minI, xOffset, yOffset int) {
	next := 0 // the index in dst of the next pixel
	for i := minI; i < minI+BlockSize; i++ {
		// The parts of the divisor, of x and of y that stay the same along a row.
		fI := float32(i)
		t1 := fI*coeffs[2][1] + coeffs[2][2]
		t2 := fI*coeffs[0][1] + coeffs[0][2]
		t3 := fI*coeffs[1][1] + coeffs[1][2]

		fJ := float32(minJ)
		for j := minJ; j < minJ+BlockSize; j++ {
			// The position in the source.
			df := float32(1.0 / F(fJ*coeffs[2][0]+t1))
			xf := (fJ*coeffs[0][0] + t2) * df
			yf := (fJ*coeffs[1][0] + t3) * df

			// The pixel above and to the left of that position, and the position's offset from it in 256ths of a
			// pixel.
			x := int(xf)
			y := int(yf)
			dx := int(256.0 * F(xf-float32(x)))
			dy := int(256.0 * F(yf-float32(y)))

			// Interpolate between four pixels. Each direction's weights add up to 256, so the shift divides by 256².
			// The last sum may overflow the SPU's 32-bit int, but the 16 bits that are kept are right.
			s := (y-yOffset)*Pitch + x - xOffset
			upper := int(src[s])*(256-dx) + int(src[s+1])*dx
			s += Pitch
			lower := int(src[s])*(256-dx) + int(src[s+1])*dx
			dst[next] = uint16((upper*(256-dy) + lower*dy) >> 16)
			next++
			fJ = float32(F(fJ) + 1.0)
		}
	}
}
