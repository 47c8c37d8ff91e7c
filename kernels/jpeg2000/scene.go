package jpeg2000

// Scene returns a made-up image that compresses much as a photograph does: patches of colour with sharp edges, some
// smooth and some textured, under a little noise. The same arguments give the same samples on any machine.
func Scene(width, height, planes, depth int, seed uint64) *Image {
	// The numbers are choices. Larger patches and less grain or speckle would leave the block coder less to do.
	const (
		patchSide = 96 // pixels
		tintGap   = 7  // the distance between the points of a field that give a patch its tints, one per plane

		// A sample is the sum of four parts. These limits on them, as shares of white, add up to about white.
		shadePercent   = 30
		grainPercent   = 30
		tintPercent    = 39
		speckleDivisor = 84 // about 1.2%: three levels of an 8-bit sample
	)
	m := NewImage(width, height, planes, depth)
	const fields = 3 // each seed has its own fields of random numbers: patches, texture and noise
	patches := field(fields * seed)
	texture := patches + 1
	noise := patches + 2
	for y := range height {
		for x := range width {
			const shadePower = 6 // the shade varies over 2⁶ pixels
			shade := texture.interpolate(x, y, shadePower)

			// The patches are squares whose edges the shade has bent.
			bend := shade * patchSide / white
			patchX, patchY := (x+bend)/patchSide, (y+bend)/patchSide
			roughness := patches.at(patchX, patchY)

			// A patch has grain in proportion to the square of its roughness, so most patches are smooth.
			grain := texture.grain(x, y) * roughness * roughness
			const grainUnit = grainWeight * white * white // dividing by this brings grain below white
			shadePart := shade * shadePercent / 100
			grainPart := grain * grainPercent / (100 * grainUnit)
			for i, plane := range m.Planes {
				tintX := patchX + tintGap*(i+1)
				tint := patches.at(tintX, patchY) * tintPercent / 100
				speckle := noise.at(x*planes+i, y) / speckleDivisor
				sample := min(shadePart+grainPart+tint+speckle, white-1)
				plane[y*width+x] = uint16(sample >> (MaxDepth - depth))
			}
		}
	}
	return m
}

// white is one more than the brightest sample of the greatest depth.
const white = 1 << MaxDepth

// A field is an endless grid of random numbers below white. The field's own value is the seed.
type field uint64

// at returns the number at a point of the grid, by hashing the seed and the point. The multipliers need only be odd,
// with well-mixed bits. They carry every bit of the input into the highest bits, which are the ones that are kept.
func (f field) at(x, y int) int {
	const (
		seedMultiplier   = 0xbf58476d1ce4e5b9
		firstMultiplier  = 0x9e3779b97f4a7c15
		secondMultiplier = 0xd6e8feb86659fd93
	)
	place := (uint64(y) << 32) + uint64(x)
	h := uint64(f)*seedMultiplier + place
	h *= firstMultiplier
	h ^= h >> 32
	h *= secondMultiplier
	return int(h >> (64 - MaxDepth))
}

// These weigh the three scales in [field.grain]. They are choices.
const (
	fineWeight   = 2
	mediumWeight = 3
	coarseWeight = 4
	grainWeight  = fineWeight + mediumWeight + coarseWeight
)

// grain returns a fine texture at a pixel: a weighted sum of the field, with its points 2, 4 and 8 pixels apart.
func (f field) grain(x, y int) int {
	const finePower = 1
	fine := f.interpolate(x, y, finePower)
	medium := f.interpolate(x, y, finePower+1)
	coarse := f.interpolate(x, y, finePower+2)
	return fineWeight*fine + mediumWeight*medium + coarseWeight*coarse
}

// interpolate returns the field's value at a pixel, bilinearly, with the points of the grid 1<<power pixels apart.
func (f field) interpolate(x, y, power int) int {
	side := 1 << power
	column, row := x>>power, y>>power // of the grid point above and left of the pixel
	fromLeft, fromTop := x&(side-1), y&(side-1)
	fromRight, fromBottom := side-fromLeft, side-fromTop
	top := f.at(column, row)*fromRight + f.at(column+1, row)*fromLeft
	bottom := f.at(column, row+1)*fromRight + f.at(column+1, row+1)*fromLeft
	weighted := top*fromBottom + bottom*fromTop
	return weighted >> (2 * power) // the weights add up to side²
}
