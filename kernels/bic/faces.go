package bic

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"path/filepath"
	"slices"

	"github.com/cellbench/cellbench/internal/files"
	"github.com/cellbench/cellbench/kernels/internal/doubles"
)

// An .sfi file is a line of text, "tag width height channels", and then a big-endian float32 for each pixel.
const (
	sfiTag        = "CSU_SFI"
	rasterTag     = "CSU_RASTER" // another tag for the same format, which is read but never written
	sfiExt        = ".sfi"
	sfiPixelBytes = 4
	maxSFIHeader  = 1024 // bytes
)

// A Face is a normalised image.
type Face struct {
	Name          string // the name of the face's file, such as 00001aa.sfi
	Width, Height int
	Pixels        []float32 // row by row
}

// Faces are normalised images of one size.
type Faces []Face

// pixels returns the number of pixels in each face. It fails if there are no faces or too many, if their sizes
// differ or exceed MaxPixels, or if a pixel is not finite.
func (faces Faces) pixels() (int, error) {
	if len(faces) == 0 || len(faces) > MaxImages {
		return 0, fmt.Errorf("cannot work on %d images: give 1 to %d", len(faces), MaxImages)
	}
	first := faces[0]
	if len(first.Pixels) > MaxPixels {
		return 0, fmt.Errorf("%s has %d pixels, over the limit of %d: scale the images down",
			first.Name, len(first.Pixels), MaxPixels)
	}
	for _, f := range faces {
		if f.Width != first.Width || f.Height != first.Height {
			return 0, fmt.Errorf("%s is %d x %d, but %s is %d x %d: preprocess all the images alike",
				f.Name, f.Width, f.Height, first.Name, first.Width, first.Height)
		}
		if len(f.Pixels) == 0 || len(f.Pixels) != f.Width*f.Height {
			return 0, fmt.Errorf("%s is %d x %d, but has %d pixels", f.Name, f.Width, f.Height, len(f.Pixels))
		}
		if err := f.checkFinite(); err != nil {
			return 0, fmt.Errorf("%s: %w", f.Name, err)
		}
	}
	return len(first.Pixels), nil
}

func (f Face) checkFinite() error {
	if doubles.Finite32(f.Pixels) {
		return nil
	}
	i := slices.IndexFunc(f.Pixels, func(v float32) bool { return notFinite(float64(v)) })
	return fmt.Errorf("the pixel at x=%d, y=%d is %v: preprocess the image again", i%f.Width, i/f.Width, f.Pixels[i])
}

func notFinite(v float64) bool { return math.IsNaN(v) || math.IsInf(v, 0) }

// ReadFaces reads the named .sfi files in a folder.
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
		if pixels > maxFacePixels/len(names) {
			return fmt.Errorf("%d images as large as %s are over the limit of %d pixels in all: use at most %d",
				len(names), path, maxFacePixels, maxFacePixels/pixels)
		}
		faces[i].Name = names[i]
		return nil
	})
	if err != nil {
		return faces, err
	}
	_, err = faces.pixels() // called for its checks: the faces must all have one size
	return faces, err
}

func decodeSFI(data []byte) (Face, error) {
	var f Face
	var tag string
	var channels int
	header, body, _ := bytes.Cut(data, []byte("\n"))
	_, err := fmt.Sscan(string(header), &tag, &f.Width, &f.Height, &channels)
	tagged := tag == sfiTag || tag == rasterTag
	switch {
	case err != nil || !tagged || f.Width < 1 || f.Height < 1:
		return f, errors.New("not a CSU .sfi image: make one by preprocessing")
	case channels != 1:
		return f, fmt.Errorf("the image has %d channels: preprocess it to one", channels)
	case f.Width > len(body)/sfiPixelBytes/f.Height: // divide, since Width*Height could overflow
		return f, fmt.Errorf("the file is cut short: %d bytes cannot hold %d x %d pixels", len(body), f.Width, f.Height)
	}
	f.Pixels = make([]float32, f.Width*f.Height)
	for i := range f.Pixels {
		f.Pixels[i] = math.Float32frombits(binary.BigEndian.Uint32(body[sfiPixelBytes*i:]))
	}
	return f, f.checkFinite()
}

func (f Face) encodeSFI(w io.Writer) error {
	const channels = 1
	fmt.Fprintln(w, sfiTag, f.Width, f.Height, channels)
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
