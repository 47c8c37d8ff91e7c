package dwt

import (
	"image"

	"github.com/cellbench/cellbench/internal/parallel"
	"github.com/cellbench/cellbench/internal/round"
)

const (
	sampleSize       = 4  // bytes in an int32 or a float32
	cacheLineSamples = 16 // samples in a cache line
	maxLanes         = 16 // samples in the widest vector, AVX-512's
)

// These limits on a tile are choices. A smaller tile wastes more work, as it also lifts a margin on every side.
const (
	// tileWidth is the most columns in a tile. The state of 9/7's column cascades then takes about 64 KiB, and stays in
	// the second-level cache.
	tileWidth = 4096
	// minTileRows is about the fewest rows in a tile, when a level is cut up for threads. 9/7's margins add a quarter
	// to that many.
	minTileRows = 32
)

// A decomposition is the planes of one level. The forward transform reads image and writes the others, and the
// inverse does the reverse.
type decomposition[T Sample] struct {
	image       Plane[T] // the level's samples
	low         Plane[T] // the level's LL band
	bands       Plane[T] // has the level's HL, LH and HH bands at their places in the Mallat layout
	missingRows int      // how many of the image's top rows image.Pix omits; 0 except for the extracts of waves.go
	stream      bool     // whether final output is written with non-temporal stores, which bypass the cache
}

// A pass transforms one level at a time. It is reused for all the levels of a transform, and for later transforms,
// so it also keeps the scratch space.
type pass[T Sample] struct {
	*cascade[T]
	decomposition[T]
	dir     direction
	threads int // the most threads to use

	rows  interval    // the rows of the image that the tiles cover, counted from its top
	tiles image.Point // the number of tiles across and down

	copying    rowCopy[T]   // the task of copyRows, kept here so that it is not allocated
	input      buffer[T]    // if input and output overlap: a copy of the input, or the extracts of waves.go
	transposed buffer[T]    // a level that is one column wide, stored as a row
	lows       [2]buffer[T] // the intermediate LL bands; successive levels alternate between the two
	workers    []worker[T]  // indexed by parallel.For's worker number
}

// An interval is the rows or columns [lo, hi).
type interval struct{ lo, hi int }

func (s interval) size() int { return s.hi - s.lo }

// A worker is one thread's scratch space.
type worker[T Sample] struct {
	buffer[T]
	sweep sweep
	_     [cacheLineSamples * sampleSize]byte // padding, so that two workers never share a cache line
}

// run transforms the current level, in the way that suits its shape.
func (p *pass[T]) run() {
	size := p.image.Rect.Size()
	switch {
	case size.X == 1:
		p.runColumn()
	case p.isNarrow():
		p.runNarrow()
	default:
		p.runTiles(interval{lo: 0, hi: size.Y})
	}
}

// readyWorkers returns the number of threads worth using on the given number of samples, and grows p.workers to at
// least that length.
func (p *pass[T]) readyWorkers(samples int) (threads int) {
	threads = parallel.Threads(p.threads, samples, threadGrain)
	for len(p.workers) < threads {
		p.workers = append(p.workers, worker[T]{})
	}
	return threads
}

// runTiles cuts the given rows of the image into tiles, and transforms the tiles in parallel.
func (p *pass[T]) runTiles(rows interval) {
	width := p.image.Rect.Dx()
	threads := p.readyWorkers(width * rows.size())
	p.rows = rows
	p.tiles.X = round.Pieces(width, tileWidth)
	p.tiles.Y = 1
	if threads > 1 {
		const tilesPerThread = 4 // small tiles let the other threads take over from a delayed thread
		mostDown := max(1, rows.size()/minTileRows)
		p.tiles.Y = min(tilesPerThread*threads, mostDown)
	}
	parallel.For(threads, p.tiles.X*p.tiles.Y, task(p), task.do)
}

// A task is the body of a parallel loop: do runs iteration i on the given worker. The interface hides the sample
// type, because a generic function value would be allocated on every call.
type task interface{ do(workerNumber, i int) }

// do transforms the ith tile. It is the body of the parallel loop in runTiles.
func (p *pass[T]) do(workerNumber, i int) {
	var t tile[T]
	t.init(p, i)
	if t.suitsSweeps() {
		t.runSweeps(&p.workers[workerNumber])
	} else {
		t.runLines(&p.workers[workerNumber])
	}
}
