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

// These constants name the fitted code shapes. The slides give only excerpts of their code, so the code here is
// written in ways that cost what they measured; each such way is a fitted shape. The key "without" leaves one out.
const (
	rowCommands     = "row-commands"     // each row of a box is fetched by a command of its own
	doubles         = "doubles"          // the scalar code's constants 1.0 and 256.0 are doubles
	libraryCall     = "library-call"     // reference-gcc calls a routine to make a double an integer
	wideMultiplies  = "wide-multiplies"  // the scalar code multiplies 32-bit integers
	reloads         = "reloads"          // simd loads three coefficients in every trip (loop iteration)
	scalingMultiply = "scaling-multiply" // the vector code multiplies by 256, and then converts
	edgeMasks       = "edge-masks"       // a partial block masks its weights, with no branch
)

// A variant describes one way of writing the SPU routines.
type variant struct {
	name  string
	style kit.Style
	// positionError bounds the error of a source position along each axis, in pixels.
	positionError float64
	without       string // the fitted shape to leave out, if any

	// gcc makes the scalar code cost what the slides measured with GCC, instead of with IBM's compiler XLC.
	gcc bool

	// These are for vector code only.
	unroll  int  // quadwords of output in one trip; a power of two
	reloads bool // the loop has the fitted shape "reloads"
	noNudge bool // leaves out the slides' nudge, which adds one unit in the last place to each position
}

const (
	// roundingError, in pixels, bounds what a position loses to the SPU's truncating arithmetic and to a 15-bit
	// weight. It is 16 units in the last place of a position at the far side of a box.
	roundingError = 0x1p-12
	// slidesError adds the slides' truncation of a position to 8 bits of fraction.
	slidesError = 0x1p-8 + roundingError
)

// variants has an entry for every variant of [Kernel], on the Cell or the host.
var variants = []variant{
	{name: "reference-gcc", style: kit.Scalar, positionError: slidesError, gcc: true},
	{name: "reference", style: kit.Scalar, positionError: slidesError},
	{name: "simd", style: kit.Vector, positionError: slidesError, unroll: 1, reloads: true},
	{name: "unrolled", style: kit.Vector, positionError: slidesError, unroll: 4},
	{name: "tuned", style: kit.Pipelined, positionError: roundingError},
}

// A design is a variant together with its tile size and its division of the local store. A tile is a rectangle of
// the output, and its box is the rectangle of the source that it needs.
type design struct {
	variant
	tile     image.Point // columns and rows of output
	buffers  int         // the number of buffers for boxes, and also the number for tiles
	boxBytes int         // the size of the largest box that a buffer holds
	// runs lists the trip counts, in rows, for which a routine's software-pipelined loop is built. They are powers of
	// two, in descending order down to 1. Each count needs separate routines, so there are only a few, which fit the
	// local store together. A routine repeats its run to fill a taller block.
	runs []int
}

// usualSide is the side, in pixels, of the tiles of the slides' variants in a local store of 256 KiB. It is fitted,
// since the slides do not give their tile size.
const usualSide = 64

// tunedAspect is the width of the tuned variant's tiles, divided by their height. It makes a tile of 32 or 64 rows a
// whole number of cache lines wide.
const tunedAspect = 2

// newDesign returns the design that an experiment's variant and keys give for images with layout l.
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
	// Halving a block can shrink its box to 3 x 3 pixels, so a buffer must hold that much. A buffer that is smaller
	// than a tile is refused too, because even an unscaled tile would have to be cut up.
	const (
		smallestRows = 3
		smallestBox  = smallestRows * 2 * cellmodel.Line // each row may straddle two lines
	)
	if d.boxBytes < max(d.tileBytes(), smallestBox) {
		what := fmt.Sprintf("the routines and %d buffers for tiles of %d x %d", d.buffers, d.tile.X, d.tile.Y)
		return d, kit.Overfull(what, &e.Machine, "a smaller tile, or fewer buffers")
	}
	return d, nil
}

// chooseTile sets the largest candidate tile size that leaves room for the box of a rotated tile. If none does, it
// sets the smallest.
func (d *design) chooseTile(l layout, m *machine.Machine) {
	// The box of a tile turned by 45 degrees has the area of 2 square tiles, or of 2.25 tuned ones. The rest is an
	// allowance for widening its rows.
	const rotatedTile = 3 // tiles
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

// slidesSides returns the candidate tile sides for the slides' variants, in descending order. The first tile takes
// about the same fraction of the local store as one of usualSide takes of 256 KiB.
func slidesSides(m *machine.Machine) (sides []int) {
	const step = 16 // pixels; every side is a multiple of this
	storeScale := float64(cellmodel.UsableStore(m)) / cellmodel.LocalStore
	scaledSide := usualSide * math.Sqrt(storeScale)
	largest := step * int(math.Round(scaledSide/step))
	for side := largest; side > 0; side -= step {
		sides = append(sides, side)
	}
	return sides
}

// tunedSides returns the candidate tile heights for the tuned variant, in descending order. The first is the
// largest that gives every SPE of the machine enough tiles to balance the load, but at least smallSide. The list
// depends neither on the local store nor on the number of SPEs in use, so more of either never leads to a worse tile.
func tunedSides(l layout, m *machine.Machine) []int {
	const smallSide = 32 // a smaller tile is taken only for lack of room
	const enough = 32    // tiles for each SPE; one tile more or less is then about 3% of its work
	// A tile of 128 rows would be 256 pixels wide. Even unscaled, its box would exceed longestSide, so the tile would
	// have to be cut into blocks.
	sides := []int{64, 32, 16, 8}
	tooFew := func(side int) bool {
		tilePixels := tunedAspect * side * side
		return l.pixels() < enough*m.SPEs()*tilePixels
	}
	for sides[0] > smallSide && tooFew(sides[0]) {
		sides = sides[1:]
	}
	return sides
}

// resize sets the tile's size and the runs that suit it, and gives the box buffers what is left of the local store.
func (d *design) resize(side int, m *machine.Machine) {
	d.tile = image.Pt(side, side)
	d.runs = []int{1}
	if d.style == kit.Pipelined {
		d.tile.X = tunedAspect * side
		d.runs = tunedRuns(side, m)
	}
	lists := (longestSide + d.tile.Y) * kit.ListElement // an element for each row of a box, and of a tile
	const alignment = 3 * cellmodel.Line                // padding, under a line each for box, tile and lists
	free := cellmodel.UsableStore(m) - d.codeBytes() - parameterBytes
	perBuffer := free / d.buffers            // for one box and one tile
	overhead := 2*margin + lists + alignment // a box has a margin at each end
	d.boxBytes = perBuffer - d.tileBytes() - overhead
}

// tunedRuns returns design.runs for the tuned variant with tiles of the given height. Each run needs separate
// routines, so a small local store gets fewer runs. The lengths are choices, which trade room for speed: each run
// fills and drains the pipeline once. In a roomy store, a tile of 64 or 32 rows takes a single run.
func tunedRuns(height int, m *machine.Machine) []int {
	const roomyKiB = 128
	runs := []int{64, 32, 8, 1}
	if m.SPU.LocalStoreKiB < roomyKiB {
		runs = []int{16, 1}
	}
	return slices.DeleteFunc(runs, func(rows int) bool { return rows > height })
}

// codeBytes returns the size of all the routines that a frame may call.
func (d *design) codeBytes() int {
	bytes := len(clearLines().Code)
	for _, run := range d.runs {
		bytes += len(routine(routineKey{variant: d.variant, run: run}).Code)
		bytes += len(routine(routineKey{variant: d.variant, partial: true, run: run}).Code)
	}
	return bytes + cellmodel.Line // for alignment
}

// tilePitch returns the bytes in a row of a full tile.
func (d *design) tilePitch() int { return d.tile.X * pixelBytes }

// tileBytes returns the size of a tile's buffer.
func (d *design) tileBytes() int { return cellmodel.RoundUp(d.tile.Y*d.tilePitch(), cellmodel.Line) }

// run returns the longest of d.runs that divides rows, the height of a block.
func (d *design) run(rows int) int {
	longest := slices.IndexFunc(d.runs, func(run int) bool { return rows%run == 0 }) // at worst the last run, of 1
	return d.runs[longest]
}

// stored returns the rectangle that is written to main memory for a tile. If tiles start on cache lines, a tile at
// the image's edge is padded to whole lines too.
func (d *design) stored(tile image.Rectangle) image.Rectangle {
	if d.tile.X%linePixels == 0 {
		return widen(tile, linePixels)
	}
	return tile
}

// usesLists reports whether one DMA list fetches a box, into packed rows.
func (d *design) usesLists() bool { return d.style == kit.Pipelined || d.without == rowCommands }

// boxLayout returns the rectangle that is fetched for a box, and the bytes from row to row in the buffer. The slides'
// variants fetch whole quadwords (16 bytes), and the tuned variant whole cache lines. A DMA list packs the rows.
// Without a list, the pitch is twice a tile's width, as in the slides, and [design.fits] refuses a wider box.
func (d *design) boxLayout(box image.Rectangle) (fetched image.Rectangle, pitch int) {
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
	fetched, pitch := d.boxLayout(box)
	rowFits := fetched.Dx()*pixelBytes <= pitch
	return rowFits && fetched.Dy()*pitch <= d.boxBytes
}
