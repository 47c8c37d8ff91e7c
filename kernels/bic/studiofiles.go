package bic

import (
	"context"
	"fmt"
	"io"
	"iter"
	"path/filepath"
	"slices"
	"strings"
)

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
		whole := output{
			path: filepath.Join(dir, "pgm", s.stem(i)+".pgm"),
			fill: func(w io.Writer) error { return s.pose(i).writePGM(w) },
		}
		person, shot := s.personAndShot(i)
		cropped := output{
			path: filepath.Join(dir, "people", fmt.Sprint("person", person+1), fmt.Sprint(shot+1, ".pgm")),
			fill: func(w io.Writer) error { return s.pose(i).cropped().writePGM(w) },
		}
		outputs = append(outputs, whole, cropped)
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
	onePerLine := func(names []string) iter.Seq[[]string] { return slices.Chunk(names, 1) }
	q := s.Query(1) // only its lists are used
	return []output{
		text("eyes.txt", slices.Values(coordinates)),
		text("all.srt", slices.Values(q.People)),
		text("probes.srt", onePerLine(q.Probes)),
		text("gallery.srt", onePerLine(q.Gallery)),
	}
}
