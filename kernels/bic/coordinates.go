package bic

import "fmt"

// A Point is a position in an image, in pixels from the centre of the top left pixel.
type Point struct{ X, Y float64 }

// Eyes are the centres of a portrait's eyes, in either order.
type Eyes [2]Point

// A portrait is a line of a coordinate file.
type portrait struct {
	source string // the portrait's name as the file gives it
	name   string // the name of the normalised image
	eyes   Eyes
	line   int // counted from 1
}

// readPortraits reads a coordinate file. Each line is "name x1 y1 x2 y2", with the positions of the two eyes.
func readPortraits(path string) ([]portrait, error) {
	var portraits []portrait
	seen := nameLines{}
	err := readRows(path, func(line int, fields []string) error {
		var coordinates [4]float64
		if len(fields) != 1+len(coordinates) {
			return fmt.Errorf("the line has %d fields: write five, as name x1 y1 x2 y2, "+
				"with no space in the name, any decimals after a point, and # before a heading", len(fields))
		}
		for i, field := range fields[1:] {
			number, err := parseNumber(field)
			if err != nil {
				return fmt.Errorf("%w: write name x1 y1 x2 y2, and start a heading with #", err)
			}
			coordinates[i] = number
		}
		name, err := seen.enter(fields[0], line)
		if err != nil {
			return err
		}
		eyes := Eyes{{X: coordinates[0], Y: coordinates[1]}, {X: coordinates[2], Y: coordinates[3]}}
		portraits = append(portraits, portrait{source: fields[0], name: name, eyes: eyes, line: line})
		return nil
	})
	return portraits, err
}
