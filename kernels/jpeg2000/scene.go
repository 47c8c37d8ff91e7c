package jpeg2000

import (
	"math"
	"math/rand/v2"
)

// Scene returns a made-up image that compresses much as a photograph does: patches of colour with sharp edges, some
// smooth and some textured, under a little noise. The same arguments always give the same samples.
func Scene(width, height, planes, depth int, seed uint64) *Image {
	const (
		patchSide = 96    // pixels
		noise     = 0.012 // of the range
	)
	random := rand.New(rand.NewPCG(seed, 0))
	patches := newField(random)
	texture := newField(random)
	m := NewImage(width, height, planes, depth)
	brightest := float32(int(1)<<depth - 1)
	for y := range height {
		for x := range width {
			grain := texture.at(x, y, 1) + 1.5*texture.at(x, y, 2) + 2*texture.at(x, y, 3)
			shade := texture.at(x, y, 6)
			// The patches are squares whose edges the shade has bent.
			bend := int(shade * patchSide)
			patchX, patchY := (x+bend)/patchSide, (y+bend)/patchSide
			roughness := patches.corner(patchX, patchY)
			light := 0.3*shade + 0.07*roughness*roughness*grain
			for i, plane := range m.Planes {
				tint := 0.4 * patches.corner(patchX+7*(i+1), patchY)
				v := light + tint + noise*random.Float32()
				plane[y*width+x] = uint16(min(v, 1) * brightest)
			}
		}
	}
	return m
}

// A field is a grid of random numbers from 0 to 1, which repeats.
type field [math.MaxUint8 + 1][math.MaxUint8 + 1]float32

func newField(random *rand.Rand) *field {
	f := new(field)
	for y := range f {
		for x := range f[y] {
			f[y][x] = random.Float32()
		}
	}
	return f
}

func (f *field) corner(x, y int) float32 { return f[uint8(y)][uint8(x)] }

// at interpolates the field at a pixel, when its grid is 2 to some power of pixels wide.
func (f *field) at(x, y, power int) float32 {
	side := 1 << power
	across, down := float32(x&(side-1))/float32(side), float32(y&(side-1))/float32(side)
	x, y = x>>power, y>>power
	top := f.corner(x, y) + across*(f.corner(x+1, y)-f.corner(x, y))
	bottom := f.corner(x, y+1) + across*(f.corner(x+1, y+1)-f.corner(x, y+1))
	return top + down*(bottom-top)
}
