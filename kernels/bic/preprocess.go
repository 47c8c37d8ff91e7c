package bic

import (
	"context"
	"fmt"
	"image"
	"os"
	"path/filepath"
	"strings"

	"github.com/cellbench/cellbench/internal/images"
)

// Preprocess applies [Normalise] to portraits from the folder dir. coordinates is the path of a file that lists them,
// with a line "name x1 y1 x2 y2" for each, which gives the positions of the two eyes. A portrait is a PGM, PPM, PNG,
// JPEG or TIFF file, and its name may leave out the extension.
func Preprocess(ctx context.Context, dir, coordinates string) (Faces, error) {
	portraits, err := readPortraits(coordinates)
	if err != nil {
		return nil, err
	}
	faces := make(Faces, len(portraits))
	err = forEach(ctx, "normalising", len(portraits), func(i int) (err error) {
		faces[i], err = portraits[i].normalise(dir)
		if err != nil {
			return fmt.Errorf("%s:%d: %w", coordinates, portraits[i].line, err)
		}
		return nil
	})
	return faces, err
}

// normalise reads the portrait from the folder dir, and returns its named Face.
func (p portrait) normalise(dir string) (Face, error) {
	path, err := p.find(dir)
	if err != nil {
		return Face{}, err
	}
	picture, err := images.Read(path)
	if err != nil {
		return Face{}, err
	}
	if picture.Turned {
		return Face{}, fmt.Errorf("%s is stored turned or mirrored, and the eyes could be given either way: "+
			"save it upright, as mogrify -auto-orient does", path)
	}
	size := image.Pt(picture.Width, picture.Height)
	face, err := Normalise(picture.Grey(), size, p.eyes)
	if err != nil {
		return Face{}, fmt.Errorf("%s: %w", path, err)
	}
	face.Name = p.name
	return face, nil
}

// portraitExtensions are tried, in this order, for a portrait that is named without its extension.
var portraitExtensions = []string{".pgm", ".png", ".jpg", ".jpeg", ".tif", ".tiff", ".ppm"}

// find returns the path of the portrait's file. For a name without an image's extension, it tries each of
// portraitExtensions, in lower case and then in upper case.
func (p portrait) find(dir string) (string, error) {
	if images.IsImage(p.source) {
		return filepath.Join(dir, p.source), nil
	}
	stem := filepath.Join(dir, strings.TrimSuffix(p.name, sfiExt))
	for _, ext := range portraitExtensions {
		for _, path := range []string{stem + ext, stem + strings.ToUpper(ext)} {
			_, err := os.Stat(path)
			if err == nil {
				return path, nil
			}
		}
	}
	return "", fmt.Errorf("the image %s.pgm (or .png, .jpg, .tif) is missing: add it, or remove the line", stem)
}
