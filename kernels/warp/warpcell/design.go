package warpcell

import (
	"cmp"
	"fmt"
	"image"
	"math"
	"slices"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/machine"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/kit"
)

// The fitted code shapes, as values of the key "without". The slides give only
// excerpts of their code, and each of these is a shape that costs what they measured.
const (
	rowCommands     = "row-commands"     // each row of a box is fetched by a command of its own
	doubles         = "doubles"          // the scalar code's constants 1.0 and 256.0 are doubles
	libraryCall     = "library-call"     // reference-gcc calls a routine to make a double an integer
	wideMultiplies  = "wide-multiplies"  // the scalar code multiplies 32-bit integers
	reloads         = "reloads"          // simd loads three coefficients in every trip
	scalingMultiply = "scaling-multiply" // the vector code multiplies by 256, and then converts
	edgeMasks       = "edge-masks"       // a partial block masks its weights, with no branch
)

// A variant is how the routines are written.
type variant struct {
	name  string
	style kit.Style
	// positionError bounds the error of a source position along each axis, in pixels.
	positionError float64
	without       string // the fitted shape to leave out, if any

	// gcc is for scalar code only. It shapes that to cost what the slides measured with GCC, not XLC.
	gcc bool

	// These are for vector code only.
	unroll  int  // quadwords of output in one trip
	reloads bool // it has the fitted shape of that name
	noNudge bool // it leaves out the slides' correction of a position by one bit
}

const (
	// roundingError is 16 units in the last place of a position at the far side of
	// a box: the most that its chain of truncating operations and a 15-bit weight lose.
	roundingError = 0x1p-12
	// slidesError adds the slides' truncation of a position to 8 bits of fraction.
	slidesError = 0x1p-8 + roundingError
)

var variants = []variant{
	{name: "reference-gcc", style: kit.Scalar, positionError: slidesError, gcc: true},
	{name: "reference", style: kit.Scalar, positionError: slidesError},
	{name: "simd", style: kit.Vector, positionError: slidesError, unroll: 1, reloads: true},
	{name: "unrolled", style: kit.Vector, positionError: slidesError, unroll: 4},
	{name: "tuned", style: kit.Pipelined, positionError: roundingError},
}

// A design is a variant, and how it uses the local store.
type design struct {
	variant
	tile     image.Point // columns and rows of output
	buffers  int         // for boxes, and as many for tiles
	boxBytes int         // the largest box that a buffer holds
	// runs are the numbers of rows that a routine's pipelined loop may take, from the most down
	// to 1. A few serve every height, so that all the routines fit the store together.
	runs []int
}

// usualSide is that of the slides' tiles in 256 KiB, and the height of tuned's.
const usualSide = 64

// newDesign applies an experiment's keys to its variant, for images of a layout.
func newDesign(e kernels.Experiment, l layout) (design, error) {
	index := slices.IndexFunc(variants, func(v variant) bool { return v.name == e.Variant() })
	d := design{variant: variants[index], buffers: e.Int("buffers")}
	if e.OnHost() {
		return d, kit.CellOnly(e, "tile", "buffers", "unroll")
	}
	d.without = e.Value("without")
	if d.style != kit.Vector && e.Int("unroll") > 0 {
		return d, fmt.Errorf("variant=%s has no unroll factor; use variant=simd or unrolled", d.name)
	}
	d.unroll = cmp.Or(e.Int("unroll"), d.unroll)

	side := e.Int("tile")
	if side > 0 {
		d.resize(side, &e.Machine)
	} else {
		d.chooseTile(l, &e.Machine)
	}
	// Any box can be halved until it is 3 x 3, but one that cannot match a tile is of no use.
	const smallestBox = 3 * 2 * cellmodel.Line // each of its rows may straddle two lines
	if d.boxBytes < max(d.tileBytes(), smallestBox) {
		what := fmt.Sprintf("the routines and %d buffers for tiles of %d x %d", d.buffers, d.tile.X, d.tile.Y)
		return d, kit.Overfull(what, &e.Machine, "a smaller tile, or fewer buffers")
	}
	return d, nil
}

// chooseTile takes the first size that leaves room for the box of a rotated tile.
func (d *design) chooseTile(l layout, m *machine.Machine) {
	const rotatedTile = 3 // the size of its box, in tiles
	sides := slidesSides(m)
	if d.style == kit.Pipelined {
		sides = tunedSides(l, m)
	}
	for _, side := range sides {
		d.resize(side, m)
		if d.boxBytes >= rotatedTile*d.tileBytes() {
			return
		}
	}
}

// slidesSides go down from the tile that has the same share of the store as the usual one.
func slidesSides(m *machine.Machine) (sides []int) {
	const step = 16
	share := float64(cellmodel.UsableStore(m)) / cellmodel.LocalStore
	steps := int(math.Round(usualSide * math.Sqrt(share) / step))
	for side := steps * step; side > 0; side -= step {
		sides = append(sides, side)
	}
	return sides
}

// tunedSides go down from the largest tile of which every SPE of the machine
// would have enough to even out their work. That depends neither on the store nor
// on the SPEs in use, so more of either never leads to a worse tile.
func tunedSides(l layout, m *machine.Machine) []int {
	const smallSide = 32          // a smaller tile is taken only for lack of room
	const enough = 32             // tiles for each SPE
	sides := []int{64, 32, 16, 8} // a wider tile's box would only be cut in two
	tooFew := func(side int) bool {
		tilePixels := 2 * side * side
		return l.pixels() < enough*m.SPEs()*tilePixels
	}
	for sides[0] > smallSide && tooFew(sides[0]) {
		sides = sides[1:]
	}
	return sides
}

// resize sets the tile's size, and gives the boxes what is left of the store.
func (d *design) resize(side int, m *machine.Machine) {
	d.tile = image.Pt(side, side)
	d.runs = []int{1}
	if d.style == kit.Pipelined {
		d.tile.X = 2 * side
		d.runs = tunedRuns(side, m)
	}
	lists := (longestSide + d.tile.Y) * kit.ListElement
	const alignment = 3 * cellmodel.Line // the most that the buffers and their lists lose to it
	perBuffer := (cellmodel.UsableStore(m) - d.codeBytes() - parameterBytes) / d.buffers
	d.boxBytes = perBuffer - d.tileBytes() - 2*margin - lists - alignment
}

// tunedRuns returns tuned's runs for tiles of some height. Each has its own routines, so a small store has fewer.
func tunedRuns(height int, m *machine.Machine) []int {
	const roomyKiB = 128
	runs := []int{64, 32, 8, 1}
	if m.SPU.LocalStoreKiB < roomyKiB {
		runs = []int{16, 1}
	}
	return slices.DeleteFunc(runs, func(rows int) bool { return rows > height })
}

// codeBytes is the size of all the routines that a frame may call.
func (d *design) codeBytes() int {
	bytes := len(clearLines().Code)
	for _, run := range d.runs {
		bytes += len(routine(shape{variant: d.variant, run: run}).Code)
		bytes += len(routine(shape{variant: d.variant, partial: true, run: run}).Code)
	}
	return bytes + cellmodel.Line // for alignment
}

func (d *design) tilePitch() int { return d.tile.X * pixelBytes }

func (d *design) tileBytes() int { return cellmodel.RoundUp(d.tile.Y*d.tilePitch(), cellmodel.Line) }

// run is the longest of the runs that divides a block's height.
func (d *design) run(rows int) int {
	return d.runs[slices.IndexFunc(d.runs, func(run int) bool { return rows%run == 0 })]
}

// stored returns the pixels that are put for a tile. Where tiles start on lines,
// those at the image's edge are padded to whole lines too.
func (d *design) stored(tile image.Rectangle) image.Rectangle {
	if d.tile.X%linePixels == 0 {
		return widen(tile, linePixels)
	}
	return tile
}

// usesLists reports whether one DMA list fetches a box, into packed rows.
func (d *design) usesLists() bool { return d.style == kit.Pipelined || d.without == rowCommands }

// rows returns what is fetched for a box, and its pitch in the buffer. The
// slides take quadwords into rows of twice the tile's width; tuned takes whole lines.
func (d *design) rows(box image.Rectangle) (fetched image.Rectangle, pitch int) {
	fetched = widen(box, quadPixels)
	if d.style == kit.Pipelined {
		fetched = widen(box, linePixels)
	}
	if d.usesLists() {
		return fetched, fetched.Dx() * pixelBytes
	}
	return fetched, 2 * d.tilePitch()
}

// fits reports whether a buffer holds a box.
func (d *design) fits(box image.Rectangle) bool {
	fetched, pitch := d.rows(box)
	return fetched.Dx()*pixelBytes <= pitch && fetched.Dy()*pitch <= d.boxBytes
}
