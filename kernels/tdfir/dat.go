package tdfir

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"math/bits"
)

// A .dat file is 32-bit words in its writer's byte order: the magic number, the
// options, the number of dimensions, each dimension, and the elements by rows.
const (
	datMagic        = 0xDEADBEEF
	datVersion      = 2
	datVersionShift = 16     // the version is the upper half of the options
	datComplex      = 1 << 1 // the option that says that the elements are complex
	datIgnored      = 1 << 0 // ReadDat ignores this option, which is set in the HPEC Challenge's own data sets

	// datOptions is what WriteDat writes: the same options as those data sets have.
	datOptions = (datVersion << datVersionShift) | datComplex | datIgnored

	datWord = 4           // bytes in a word
	datElem = 2 * datWord // bytes in an element
)

// ReadDat reads a complex array in the HPEC Challenge's .dat format, in either byte order. A one-dimensional array
// becomes one row. ReadDat allocates only for the data that r really holds, whatever size the header claims.
func ReadDat(r io.Reader) (Matrix, error) {
	h, err := readDatHeader(r)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return Matrix{}, errors.New("the .dat file ends inside its header: copy it again")
	}
	if err != nil {
		return Matrix{}, err
	}
	rows, cols := h.rows, h.cols
	elems := uint64(rows) * uint64(cols)
	const mostElems = math.MaxInt64 / datElem // more would overflow a count of bytes
	promisedBytes := int64(min(elems, mostElems)) * datElem
	body, err := io.ReadAll(io.LimitReader(r, promisedBytes+1)) // the extra byte detects trailing data
	if err != nil {
		return Matrix{}, err
	}
	held := uint64(len(body)) / datElem
	if held < elems {
		return Matrix{}, fmt.Errorf("the .dat header promises %dx%d values but the file holds %d: copy it again",
			rows, cols, held)
	}
	if uint64(len(body)) > elems*datElem {
		return Matrix{}, fmt.Errorf(
			"the .dat file goes on after its %dx%d values: save one single-precision array per file", rows, cols)
	}
	m := New(int(rows), int(cols))
	for i := range m.Data {
		re := h.order.Uint32(body[i*datElem:])
		im := h.order.Uint32(body[i*datElem+datWord:])
		m.Data[i] = complex(math.Float32frombits(re), math.Float32frombits(im))
	}
	return m, nil
}

// A datHeader gives the byte order and the dimensions of a .dat file's elements.
type datHeader struct {
	order      binary.ByteOrder
	rows, cols uint32
}

// readDatHeader reads everything before the elements. It refuses a file that is not a complex vector or matrix with
// at least one element.
func readDatHeader(r io.Reader) (datHeader, error) {
	var order binary.ByteOrder
	var magic uint32
	if err := binary.Read(r, binary.LittleEndian, &magic); err != nil {
		return datHeader{}, err
	}
	switch magic {
	case datMagic:
		order = binary.LittleEndian
	case bits.ReverseBytes32(datMagic):
		order = binary.BigEndian
	default:
		return datHeader{}, errors.New("not an HPEC Challenge .dat file: those are binary, and begin with 0xDEADBEEF")
	}
	var h struct{ Options, Dims uint32 }
	if err := binary.Read(r, order, &h); err != nil {
		return datHeader{}, err
	}
	version := h.Options >> datVersionShift
	switch {
	case version != datVersion:
		return datHeader{}, fmt.Errorf("the .dat file is version %d: save it as version %d", version, datVersion)
	case h.Options&datComplex == 0:
		return datHeader{}, errors.New("the .dat file holds real values: save it as complex")
	case h.Dims != 1 && h.Dims != 2:
		return datHeader{}, fmt.Errorf(
			"the .dat file has %d dimensions: save a vector, or a matrix with a row for each filter", h.Dims)
	}
	rows := uint32(1) // a vector gives only its columns
	if h.Dims == 2 {
		if err := binary.Read(r, order, &rows); err != nil {
			return datHeader{}, err
		}
	}
	var cols uint32
	if err := binary.Read(r, order, &cols); err != nil {
		return datHeader{}, err
	}
	if rows == 0 || cols == 0 {
		return datHeader{}, fmt.Errorf("the .dat file is %dx%d: save at least one value", rows, cols)
	}
	return datHeader{order: order, rows: rows, cols: cols}, nil
}

// WriteDat writes m in the HPEC Challenge's .dat format. The Challenge's own
// data sets are little-endian.
func WriteDat(w io.Writer, m Matrix, order binary.ByteOrder) error {
	if err := m.check(); err != nil {
		return err
	}
	if len(m.Data) == 0 || uint64(max(m.Rows, m.Cols)) > math.MaxUint32 {
		return fmt.Errorf("a .dat file cannot hold a %dx%d matrix: each side must be from 1 to 2^32-1", m.Rows, m.Cols)
	}
	const dimensions = 2
	header := []uint32{datMagic, datOptions, dimensions, uint32(m.Rows), uint32(m.Cols)}
	file := make([]byte, 0, datWord*len(header)+datElem*len(m.Data))
	file, _ = binary.Append(file, order, header) // cannot fail on words
	for _, v := range m.Data {
		at := len(file)
		file = file[:at+datElem]
		order.PutUint32(file[at:], math.Float32bits(real(v)))
		order.PutUint32(file[at+datWord:], math.Float32bits(imag(v)))
	}
	_, err := w.Write(file)
	return err
}
