package bic

import (
	"context"
	"fmt"
	"io"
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
	var coordinates, people []string // the lines of two of the files
	for i := range s.People * s.Shots {
		eyes := s.pose(i).eyes()
		position := fmt.Sprint(eyes[0].X, eyes[0].Y, eyes[1].X, eyes[1].Y)
		coordinates = append(coordinates, s.stem(i)+" "+position)
	}
	const anyTop = 1 // only the query's lists are used
	q := s.Query(anyTop)
	for _, shots := range q.People {
		people = append(people, strings.Join(shots, " "))
	}
	return []output{
		textOutput(filepath.Join(dir, "eyes.txt"), coordinates),
		textOutput(filepath.Join(dir, "all.srt"), people),
		textOutput(filepath.Join(dir, "probes.srt"), q.Probes),
		textOutput(filepath.Join(dir, "gallery.srt"), q.Gallery),
	}
}

// textOutput returns the output for a file that has the given lines.
func textOutput(path string, lines []string) output {
	fill := func(w io.Writer) error {
		for _, line := range lines {
			fmt.Fprintln(w, line) // saveAll reports a failed write
		}
		return nil
	}
	return output{path: path, fill: fill}
}
