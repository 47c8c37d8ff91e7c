package bic

import (
	"context"
	"fmt"
	"image"
	"io"
	"iter"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
)

// A Studio draws cartoon portraits of invented people. A person has a build of
// face; each shot of them adds its own pose, light, expression and grain. The
// same Studio always draws the same portraits.
type Studio struct {
	People, Shots int
	Seed          uint64
}

var portraitSize = image.Pt(120, 144)

// List names the images in FERET's style.
func (s Studio) List() List {
	list := make(List, s.People)
	for person := range list {
		for shot := range s.Shots {
			list[person] = append(list[person], s.stem(person*s.Shots+shot)+sfiExt)
		}
	}
	return list
}

// letters are those that name shots, two each.
const letters = 26

// stem names portrait i, as in 00001aa.
func (s Studio) stem(i int) string {
	person, shot := i/s.Shots, i%s.Shots
	return fmt.Sprintf("%05d%c%c", person+1, 'a'+shot/letters, 'a'+shot%letters)
}

// Query asks to find each person's first shot among everybody's second.
func (s Studio) Query(top int) Query {
	q := Query{People: s.List(), Top: top}
	for _, shots := range q.People {
		q.Probes = append(q.Probes, shots[0])
		q.Gallery = append(q.Gallery, shots[1])
	}
	return q
}

func (s Studio) check() error {
	if s.People < 2 || s.Shots < 2 || s.Shots > letters*letters || s.People > MaxImages/s.Shots {
		return fmt.Errorf("cannot draw %d people in %d shots: "+
			"ask for 2 or more people, 2 to 676 shots and at most %d images", s.People, s.Shots, MaxImages)
	}
	return nil
}

// Faces draws and normalises the portraits, in the order of List.
func (s Studio) Faces(ctx context.Context) (Faces, error) {
	if err := s.check(); err != nil {
		return nil, err
	}
	faces := make(Faces, s.People*s.Shots)
	return faces, forEach(ctx, "drawing", len(faces), func(i int) (err error) {
		p := s.pose(i)
		faces[i], err = Normalise(p.draw(), portraitSize, p.eyes())
		faces[i].Name = s.stem(i) + sfiExt
		return err
	})
}

// Demonstrate runs the whole pipeline in memory. It trains on all the portraits,
// and answers Query by the MAP distances.
func (s Studio) Demonstrate(ctx context.Context, e Engine, top int) (id Identification, err error) {
	faces, err := s.Faces(ctx)
	if err != nil {
		return id, err
	}
	// A person's shots differ in only Shots-1 directions.
	directions := s.People * (s.Shots - 1)
	differences := min(DefaultDifferences, max(directions, minDifferences))
	pairs, err := DrawPairs(s.List(), differences, s.Seed)
	if err != nil {
		return id, err
	}
	model, err := e.Train(ctx, faces, pairs, DefaultCutoff)
	if err != nil {
		return id, err
	}
	d, err := e.Project(ctx, model, faces)
	if err != nil {
		return id, err
	}
	return Identify(ctx, d.Source(d.MAP), s.Query(top))
}

// Save writes what a user would bring: the portraits in dir/pgm, their
// coordinates in eyes.txt, and the lists all.srt, probes.srt and gallery.srt.
// It writes them again, cropped, in a folder for each person under dir/people.
func (s Studio) Save(ctx context.Context, dir string) error {
	if err := s.check(); err != nil {
		return err
	}
	var outputs []output
	coordinates := make([][]string, s.People*s.Shots)
	for i := range coordinates {
		eyes := s.pose(i).eyes()
		coordinates[i] = []string{s.stem(i), fmt.Sprint(eyes[0].X, eyes[0].Y, eyes[1].X, eyes[1].Y)}
		path := filepath.Join(dir, "pgm", s.stem(i)+".pgm")
		cropped := filepath.Join(dir, "people", fmt.Sprint("person", i/s.Shots+1), fmt.Sprint(i%s.Shots+1, ".pgm"))
		outputs = append(outputs,
			output{path, func(w io.Writer) error { return s.pose(i).writePGM(w) }},
			output{cropped, func(w io.Writer) error { return s.pose(i).cropped().writePGM(w) }})
	}
	text := func(name string, rows iter.Seq[[]string]) output {
		return output{filepath.Join(dir, name), func(w io.Writer) error {
			for row := range rows {
				fmt.Fprintln(w, strings.Join(row, " "))
			}
			return nil
		}}
	}
	q := s.Query(1)
	outputs = append(outputs,
		text("eyes.txt", slices.Values(coordinates)),
		text("all.srt", slices.Values(q.People)),
		text("probes.srt", slices.Chunk(q.Probes, 1)),
		text("gallery.srt", slices.Chunk(q.Gallery, 1)))
	return saveAll(ctx, outputs)
}

// A blob is a soft ellipse of light or shade, mirrored about the nose. Its unit
// is the distance between the eyes, and its origin is midway between them.
type blob struct{ x, y, width, height, shade float64 }

var averageFace = []blob{
	{0, 0.35, 1.35, 1.9, 150},    // head
	{0, -1.25, 1.5, 0.75, -110},  // hair
	{0.5, -0.3, 0.36, 0.1, -80},  // brow
	{0.5, 0, 0.3, 0.15, -70},     // eye
	{0.62, 0.55, 0.4, 0.4, 25},   // cheek
	{0, 0.4, 0.16, 0.45, 30},     // nose
	{0.14, 0.72, 0.14, 0.1, -60}, // nostril
	{0, 1.1, 0.55, 0.13, -85},    // mouth
	{0.42, 0.9, 0.1, 0.3, -20},   // fold
	{0, 1.55, 0.45, 0.25, 20},    // chin
}

func (b blob) vary(rng *rand.Rand, amount float64) blob {
	scale := func() float64 { return math.Exp(0.16 * amount * rng.NormFloat64()) }
	b.x *= math.Sqrt(scale())
	b.y *= math.Sqrt(scale())
	b.width *= scale()
	b.height *= scale()
	b.shade *= scale()
	return b
}

// A pose is one shot of a person.
type pose struct {
	blobs        []blob
	origin, axis complex128 // of the blobs' coordinates, in pixels
	light        float64    // its slope across the face
	random       *rand.Rand
}

// pose sets up portrait i.
func (s Studio) pose(i int) pose {
	person := rand.New(rand.NewPCG(s.Seed, uint64(2*(i/s.Shots))))
	p := pose{random: rand.New(rand.NewPCG(s.Seed, uint64(2*i+1)))}
	for _, b := range averageFace {
		p.blobs = append(p.blobs, b.vary(person, 1).vary(p.random, 0.45))
	}
	p.origin = complex(60+p.jitter(5), 60+p.jitter(5))
	p.axis = cmplx.Rect(40+p.jitter(4), p.jitter(0.15))
	p.light = p.jitter(0.25)
	return p
}

// cropped frames the head, about as well as a face detector would.
func (p pose) cropped() pose {
	p.origin = complex(60+p.jitter(1), 60+p.jitter(1))
	p.axis = cmplx.Rect(44+p.jitter(0.5), p.jitter(0.02))
	return p
}

func (p pose) jitter(limit float64) float64 { return limit * (2*p.random.Float64() - 1) }

// eyes returns their places to the nearest pixel.
func (p pose) eyes() Eyes {
	round := func(at complex128) Point { return Point{math.Round(real(at)), math.Round(imag(at))} }
	return Eyes{round(p.origin - p.axis/2), round(p.origin + p.axis/2)}
}

// draw returns the portrait's 8-bit greys, row by row.
func (p pose) draw() []uint16 {
	greys := make([]uint16, portraitSize.X*portraitSize.Y)
	inverse := 1 / p.axis
	for n := range greys {
		pixel := complex(float64(n%portraitSize.X), float64(n/portraitSize.X))
		at := (pixel - p.origin) * inverse
		grey := 50.0 // the background
		for _, b := range p.blobs {
			grey += b.shadeAt(real(at), imag(at))
		}
		lighting := 0.9 + 0.5*p.light*real(at)
		grain := p.jitter(6)
		greys[n] = uint16(min(max(grey*lighting+grain, 0), 255))
	}
	return greys
}

func (b blob) shadeAt(x, y float64) float64 {
	if math.Abs(y-b.y) >= b.height {
		return 0
	}
	dx := (math.Abs(x) - b.x) / b.width
	dy := (y - b.y) / b.height
	squared := dx*dx + dy*dy
	return b.shade * max(1-squared*squared, 0)
}

func (p pose) writePGM(w io.Writer) error {
	pgm := fmt.Appendf(nil, "P5\n%d %d\n255\n", portraitSize.X, portraitSize.Y)
	for _, grey := range p.draw() {
		pgm = append(pgm, byte(grey))
	}
	_, err := w.Write(pgm)
	return err
}
