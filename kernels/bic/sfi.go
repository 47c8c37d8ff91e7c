package bic

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/cellbench/cellbench/internal/files"
)

// The face recognition software of Colorado State University (CSU) keeps a normalised face in a .sfi file: a line of
// text, "tag width height channels", and then a big-endian float32 for each pixel.
const (
	sfiTag        = "CSU_SFI"
	rasterTag     = "CSU_RASTER" // another tag for the same format, which is read but never written
	sfiExt        = ".sfi"
	sfiPixelBytes = 4
	maxSFIHeader  = 1024 // a generous allowance for the line of text, in bytes, when limiting a file's size
)

// ReadFaces reads the named .sfi files in a folder. The faces must all have one size.
func ReadFaces(ctx context.Context, dir string, names []string) (Faces, error) {
	faces := make(Faces, len(names))
	err := forEach(ctx, "reading", len(names), func(i int) error {
		path := filepath.Join(dir, names[i])
		data, err := files.Read(path, maxSFIHeader+sfiPixelBytes*MaxPixels)
		if errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("the image %s is missing: preprocess it, or take it off the list", path)
		}
		if err != nil {
			return err
		}
		faces[i], err = decodeSFI(data)
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		pixels := len(faces[i].Pixels)
		mostFaces := maxFacePixels / pixels
		if len(names) > mostFaces {
			return fmt.Errorf("%d images as large as %s are over the limit of %d pixels in all: use at most %d",
				len(names), path, maxFacePixels, mostFaces)
		}
		faces[i].Name = names[i]
		return nil
	})
	if err != nil {
		return faces, err
	}
	return faces, faces.check()
}

// decodeSFI returns the Face, with no Name, that a .sfi file holds. It ignores any bytes after the last pixel.
func decodeSFI(data []byte) (Face, error) {
	var f Face
	var tag string
	var channels int
	header, body, _ := bytes.Cut(data, []byte("\n"))
	_, err := fmt.Sscan(string(header), &tag, &f.Width, &f.Height, &channels)
	hasSize := f.Width > 0 && f.Height > 0
	storedPixels := len(body) / sfiPixelBytes
	switch {
	case err != nil || !isSFITag(tag) || !hasSize:
		return f, errors.New("not a CSU .sfi image: make one by preprocessing")
	case channels != 1:
		return f, fmt.Errorf("the image has %d channels: preprocess it to one", channels)
	case f.Width > storedPixels/f.Height: // divide, since Width*Height could overflow
		return f, fmt.Errorf("the file is cut short: %d bytes cannot hold %d x %d pixels", len(body), f.Width, f.Height)
	}
	f.Pixels = make([]float32, f.Width*f.Height)
	if _, err := binary.Decode(body, binary.BigEndian, f.Pixels); err != nil {
		return f, err
	}
	return f, f.checkFinite()
}

// encodeSFI writes f as a .sfi file.
func (f Face) encodeSFI(w io.Writer) error {
	const channels = 1
	if _, err := fmt.Fprintln(w, sfiTag, f.Width, f.Height, channels); err != nil {
		return err
	}
	return binary.Write(w, binary.BigEndian, f.Pixels)
}

// Save writes each face as a .sfi file in dir, which it creates if need be.
func (faces Faces) Save(ctx context.Context, dir string) error {
	outputs := make([]output, len(faces))
	for i, f := range faces {
		outputs[i] = output{path: filepath.Join(dir, f.Name), fill: f.encodeSFI}
	}
	return saveAll(ctx, outputs)
}

// isSFI reports whether a file can be read, and starts with one of the tags of a .sfi image.
func isSFI(path string) bool {
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer f.Close()
	const longestStart = int64(len(rasterTag + " "))
	start, _ := io.ReadAll(io.LimitReader(f, longestStart)) // a failed read leaves too little to match
	tag, _, hasSpace := strings.Cut(string(start), " ")
	return hasSpace && isSFITag(tag)
}

func isSFITag(tag string) bool { return tag == sfiTag || tag == rasterTag }
