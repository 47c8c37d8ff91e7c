package bic

import (
	"context"
	"fmt"
	"image"
	"io"
	"iter"
	"path/filepath"
	"slices"
	"strings"
)

// A Studio draws cartoon portraits of invented people. Each person has a different face, and each shot of a person
// varies the pose, lighting, expression and noise. The same Studio always draws the same portraits.
type Studio struct {
	People, Shots int
	Seed          uint64
}

var portraitSize = image.Pt(120, 144)

// List returns each person's image names, in the style of the FERET face database, such as 00001aa.sfi.
func (s Studio) List() List {
	list := make(List, s.People)
	for person := range list {
		for shot := range s.Shots {
			list[person] = append(list[person], s.stem(person*s.Shots+shot)+sfiExt)
		}
	}
	return list
}

// letters is the size of the alphabet. A shot is named by two letters.
const letters = 26

// stem returns the name of portrait i without an extension, such as 00001aa.
func (s Studio) stem(i int) string {
	person, shot := i/s.Shots, i%s.Shots
	return fmt.Sprintf("%05d%c%c", person+1, 'a'+shot/letters, 'a'+shot%letters)
}

// Query returns the query whose probes are each person's first shot, and whose gallery is each person's second
// shot. The studio must have at least two shots.
func (s Studio) Query(top int) Query {
	q := Query{People: s.List(), Top: top}
	for _, shots := range q.People {
		q.Probes = append(q.Probes, shots[0])
		q.Gallery = append(q.Gallery, shots[1])
	}
	return q
}

func (s Studio) check() error {
	const mostShots = letters * letters
	if s.People < 2 || s.Shots < 2 || s.Shots > mostShots || s.People > MaxImages/s.Shots {
		return fmt.Errorf("cannot draw %d people in %d shots: "+
			"ask for 2 or more people, 2 to %d shots and at most %d images", s.People, s.Shots, mostShots, MaxImages)
	}
	return nil
}

// Faces draws and normalises the portraits, in the order of List.
func (s Studio) Faces(ctx context.Context) (Faces, error) {
	if err := s.check(); err != nil {
		return nil, err
	}
	faces := make(Faces, s.People*s.Shots)
	err := forEach(ctx, "drawing", len(faces), func(i int) (err error) {
		p := s.pose(i)
		faces[i], err = Normalise(p.draw(), portraitSize, p.eyes())
		faces[i].Name = s.stem(i) + sfiExt
		return err
	})
	return faces, err
}

// Demonstrate runs the whole pipeline in memory. It trains on all the portraits, and answers [Studio.Query] by the
// MAP distances.
func (s Studio) Demonstrate(ctx context.Context, e Engine, top int) (id Identification, err error) {
	faces, err := s.Faces(ctx)
	if err != nil {
		return id, err
	}
	// A person's shots differ in only Shots-1 directions.
	offered := s.People * (s.Shots - 1)
	differences := min(DefaultDifferences, max(offered, minDifferences))
	pairs, err := DrawPairs(s.List(), differences, s.Seed)
	if err != nil {
		return id, err
	}
	cutoff := float64(DefaultCutoff)
	if pairs.directions() <= Kept(differences, cutoff) { // Train would refuse; a few random pairs often overlap
		cutoff = workableCutoff(pairs.directions(), differences-1)
	}
	model, err := e.Train(ctx, faces, pairs, cutoff)
	if err != nil {
		return id, err
	}
	d, err := e.Project(ctx, model, faces)
	if err != nil {
		return id, err
	}
	return Identify(ctx, d.Source(d.MAP), s.Query(top))
}

// Save writes a sample of the files that a user would supply: the portraits in dir/pgm, their eye coordinates in
// eyes.txt, and the lists all.srt, probes.srt and gallery.srt. It also writes cropped portraits, in a folder for
// each person under dir/people.
func (s Studio) Save(ctx context.Context, dir string) error {
	if err := s.check(); err != nil {
		return err
	}
	return saveAll(ctx, slices.Concat(s.pictureFiles(dir), s.textFiles(dir)))
}

// pictureFiles returns two outputs for each portrait: the whole picture, and the cropped one.
func (s Studio) pictureFiles(dir string) (outputs []output) {
	for i := range s.People * s.Shots {
		path := filepath.Join(dir, "pgm", s.stem(i)+".pgm")
		person, shot := i/s.Shots, i%s.Shots
		cropped := filepath.Join(dir, "people", fmt.Sprint("person", person+1), fmt.Sprint(shot+1, ".pgm"))
		outputs = append(outputs,
			output{path: path, fill: func(w io.Writer) error { return s.pose(i).writePGM(w) }},
			output{path: cropped, fill: func(w io.Writer) error { return s.pose(i).cropped().writePGM(w) }})
	}
	return outputs
}

// textFiles returns the outputs for the eye coordinates and the lists.
func (s Studio) textFiles(dir string) []output {
	coordinates := make([][]string, s.People*s.Shots)
	for i := range coordinates {
		eyes := s.pose(i).eyes()
		coordinates[i] = []string{s.stem(i), fmt.Sprint(eyes[0].X, eyes[0].Y, eyes[1].X, eyes[1].Y)}
	}
	text := func(name string, rows iter.Seq[[]string]) output {
		return output{path: filepath.Join(dir, name), fill: func(w io.Writer) error {
			for row := range rows {
				fmt.Fprintln(w, strings.Join(row, " "))
			}
			return nil
		}}
	}
	q := s.Query(1) // only its lists are used
	return []output{
		text("eyes.txt", slices.Values(coordinates)),
		text("all.srt", slices.Values(q.People)),
		text("probes.srt", slices.Chunk(q.Probes, 1)),
		text("gallery.srt", slices.Chunk(q.Gallery, 1)),
	}
}
