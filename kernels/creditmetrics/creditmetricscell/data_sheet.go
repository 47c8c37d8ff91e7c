package creditmetricscell

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/cellbench/cellbench/internal/files"
	"github.com/cellbench/cellbench/kernels/kit"
)

// maxSide is the most rows or columns of a sheet: one for each name (a borrower), and one for the labels.
const maxSide = maxNames + 1

// A sheet is a table from a user's file. It has at least one row, and all its rows have the same length.
type sheet struct {
	path string
	rows []row
}

// A row is one row of a sheet. Its cells have no leading or trailing spaces.
type row struct {
	place string // for messages, such as "line 3"
	cells []string
}

// errorf returns an error that starts with the sheet's path.
func (s sheet) errorf(format string, args ...any) error {
	return fmt.Errorf("%s: %w", s.path, fmt.Errorf(format, args...))
}

// readSheet reads a table from a .npy or CSV file.
func readSheet(path string) (sheet, error) {
	if kit.IsArray(path) {
		return readArray(path)
	}
	text, err := files.ReadText(path)
	if err != nil {
		return sheet{}, err
	}
	return parseCSV(path, text)
}

// readArray turns a .npy file's numbers into text, with no loss, so that one parser serves both kinds of file.
func readArray(path string) (sheet, error) {
	s := sheet{path: path}
	array, err := kit.OpenArray(path)
	if err != nil {
		return s, err
	}
	isMatrix := len(array.Shape) == 2 && array.Len() > 0
	if !isMatrix || slices.Max(array.Shape) > maxNames {
		return s, s.errorf("the shape is %v; give a matrix of 1 to %d rows and columns", array.Shape, maxNames)
	}
	values, err := kit.LoadFinite[float64](array)
	if err != nil {
		return s, err
	}
	for numbers := range slices.Chunk(values, array.Shape[1]) {
		r := row{place: "row " + strconv.Itoa(len(s.rows)+1)}
		for _, x := range numbers {
			r.cells = append(r.cells, strconv.FormatFloat(x, 'g', -1, 64))
		}
		s.rows = append(s.rows, r)
	}
	return s, nil
}

// parseCSV parses the text of a CSV file, leaving out blank rows. The path is only for messages.
func parseCSV(path, text string) (sheet, error) {
	s := sheet{path: path}
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma = separator(text)
	reader.FieldsPerRecord = -1                    // the rows' lengths are checked below, where blank rows are exempt
	reader.TrimLeadingSpace = reader.Comma != '\t' // trimming tabs would swallow empty cells
	for {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return s, s.errorf("%w; give CSV or .npy", err)
		}
		for i := range cells {
			cells[i] = strings.TrimSpace(cells[i])
		}
		blank := strings.Join(cells, "") == ""
		if blank {
			continue
		}
		line, _ := reader.FieldPos(0)
		s.rows = append(s.rows, row{place: "line " + strconv.Itoa(line), cells: cells})
		if err := s.checkLastRow(); err != nil {
			return s, err
		}
	}
	if s.rows == nil {
		return s, s.errorf("the file is empty")
	}
	trimColumns(s.rows)
	return s, nil
}

// checkLastRow returns an error if the last row differs in length from the first, or makes the sheet too large.
func (s sheet) checkLastRow() error {
	first, last := s.rows[0], s.rows[len(s.rows)-1]
	if len(last.cells) != len(first.cells) {
		return s.errorf("%s has %d cells and %s has %d; give one table, with no title",
			first.place, len(first.cells), last.place, len(last.cells))
	}
	if max(len(s.rows), len(last.cells)) > maxSide {
		return s.errorf("the table is over the limit of %d names", maxNames)
	}
	return nil
}

// separator returns the character between the cells of a CSV text: a tab or a semicolon if every line that is not blank
// has that character, and otherwise a comma.
func separator(text string) rune {
	lines := slices.Collect(strings.Lines(text))
	for _, candidate := range "\t;" {
		lacks := func(line string) bool {
			return strings.TrimSpace(line) != "" && !strings.ContainsRune(line, candidate)
		}
		if !slices.ContainsFunc(lines, lacks) {
			return candidate
		}
	}
	return ','
}

// trimColumns drops the empty columns that a spreadsheet may leave after a table.
func trimColumns(rows []row) {
	width := 0
	for _, r := range rows {
		for i, cell := range r.cells {
			if cell != "" {
				width = max(width, i+1)
			}
		}
	}
	for i := range rows {
		rows[i].cells = rows[i].cells[:width]
	}
}

// number parses one cell of r; columns count from 0. It refuses text, a NaN and a huge magnitude.
func (s sheet) number(r row, column int) (float64, error) {
	const largest = 1e100 // so that no sum overflows
	x, err := strconv.ParseFloat(r.cells[column], 64)
	if err != nil || math.IsNaN(x) || math.Abs(x) > largest {
		return 0, s.errorf("%s, column %d has %.40q; give a plain number, such as 1250.5",
			r.place, column+1, r.cells[column])
	}
	return x, nil
}
