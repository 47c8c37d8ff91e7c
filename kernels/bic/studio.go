package bic

import (
	"context"
	"fmt"
	"image"
	"io"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cellbench/cellbench/internal/images"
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

func (s Studio) stem(i int) string {
	return fmt.Sprintf("%05d%c%c", i/s.Shots+1, 'a'+i%s.Shots/26, 'a'+i%s.Shots%26)
}

// Query asks to find each person's first shot among everybody's second.
func (s Studio) Query(top int) Query {
	q := Query{People: s.List(), Top: top}
	for _, shots := range q.People {
		q.Probes, q.Gallery = append(q.Probes, shots[0]), append(q.Gallery, shots[1])
	}
	return q
}

func (s Studio) check() error {
	if s.People < 2 || s.Shots < 2 || s.Shots > 26*26 || s.People > MaxImages/s.Shots {
		return fmt.Errorf("cannot draw %d people in %d shots: ask for 2 or more people, 2 to 676 shots and at most %d images", s.People, s.Shots, MaxImages)
	}
	return nil
}

// Faces draws and normalises the portraits, in the order of List.
func (s Studio) Faces(ctx context.Context) (Faces, error) {
	if err := s.check(); err != nil {
		return nil, err
	}
	faces := make(Faces, s.People*s.Shots)
	return faces, forEach(ctx, len(faces), func(i int) (err error) {
		portrait, eyes := s.draw(i)
		faces[i], err = Normalise(portrait.Grey(), portraitSize, eyes)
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
	pairs, err := DrawPairs(s.List(), min(DefaultDifferences, max(s.People*(s.Shots-1), minDifferences)), s.Seed)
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
func (s Studio) Save(ctx context.Context, dir string) error {
	if err := s.check(); err != nil {
		return err
	}
	if err := makeDir(filepath.Join(dir, "pgm")); err != nil {
		return err
	}
	coordinates := make([][]string, s.People*s.Shots)
	err := forEach(ctx, len(coordinates), func(i int) error {
		portrait, eyes := s.draw(i)
		coordinates[i] = []string{s.stem(i), fmt.Sprint(eyes[0].X, eyes[0].Y, eyes[1].X, eyes[1].Y)}
		return images.Write(filepath.Join(dir, "pgm", s.stem(i)+".pgm"), portrait)
	})
	q := s.Query(1)
	for name, rows := range map[string][][]string{
		"eyes.txt": coordinates, "all.srt": q.People,
		"probes.srt": slices.Collect(slices.Chunk(q.Probes, 1)), "gallery.srt": slices.Collect(slices.Chunk(q.Gallery, 1)),
	} {
		if err != nil {
			break
		}
		err = writeIn(filepath.Join(dir, name), func(w io.Writer) error {
			for _, row := range rows {
				fmt.Fprintln(w, strings.Join(row, " "))
			}
			return nil
		})
	}
	return err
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
	return blob{b.x * math.Sqrt(scale()), b.y * math.Sqrt(scale()), b.width * scale(), b.height * scale(), b.shade * scale()}
}

// draw returns portrait i, and its eyes to the nearest pixel.
func (s Studio) draw(i int) (*images.Image, Eyes) {
	person, shot := rand.New(rand.NewPCG(s.Seed, uint64(2*(i/s.Shots)))), rand.New(rand.NewPCG(s.Seed, uint64(2*i+1)))
	blobs := make([]blob, len(averageFace))
	for n, b := range averageFace {
		blobs[n] = b.vary(person, 1).vary(shot, 0.45)
	}
	jitter := func(limit float64) float64 { return limit * (2*shot.Float64() - 1) }
	origin, axis := complex(60+jitter(5), 60+jitter(5)), cmplx.Rect(40+jitter(4), jitter(0.15))
	inverse, light := 1/axis, jitter(0.25)

	m := images.New(portraitSize.X, portraitSize.Y, 1, 255)
	for n := range m.Planes[0] {
		p := (complex(float64(n%m.Width), float64(n/m.Width)) - origin) * inverse
		grey := 50.0
		for _, b := range blobs {
			if dy := imag(p) - b.y; math.Abs(dy) < b.height {
				dx, dy := (math.Abs(real(p))-b.x)/b.width, dy/b.height
				r := dx*dx + dy*dy
				grey += b.shade * max(1-r*r, 0)
			}
		}
		m.Planes[0][n] = uint16(min(max(grey*(0.9+0.5*light*real(p))+jitter(6), 0), 255))
	}
	round := func(p complex128) Point { return Point{math.Round(real(p)), math.Round(imag(p))} }
	return m, Eyes{round(origin - axis/2), round(origin + axis/2)}
}
