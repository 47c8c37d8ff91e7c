package bic

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"image"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cellbench/cellbench/internal/images"
)

// An Album is a set of cropped faces, read from a folder that has a subfolder for
// each person. A face's name is its path in that folder, such as ann/1.jpg.
type Album struct {
	People List  // the faces' names, person by person
	Faces  Faces // in the order of People.Names()

	Strays []string // entries that were skipped because they are not pictures in a person's folder
	Copies []string // pictures that were skipped because they repeat an earlier one
}

// ReadAlbum reads the PGM, PPM, PNG, JPEG and TIFF files in the subfolders of dir,
// and normalises them with [NormaliseCropped]. It ignores hidden files. Of pictures that are the same once
// normalised, it keeps the first. It refuses a folder with fewer than two people.
func ReadAlbum(ctx context.Context, dir string) (*Album, error) {
	a := new(Album)
	if err := a.scan(dir); err != nil {
		return nil, err
	}
	names := a.People.Names()
	if len(a.People) < 2 {
		return nil, a.errLayout(dir)
	}
	if len(names) > MaxImages {
		return nil, fmt.Errorf("%s has %d pictures, over the limit of %d: take some people out",
			dir, len(names), MaxImages)
	}
	a.Faces = make(Faces, len(names))
	err := forEach(ctx, "normalising", len(names), func(i int) error {
		file := filepath.Join(dir, names[i])
		m, err := images.Read(file)
		if err != nil {
			return err
		}
		a.Faces[i], err = NormaliseCropped(m.Grey(), image.Pt(m.Width, m.Height))
		if err != nil {
			return fmt.Errorf("%s: %w", file, err)
		}
		a.Faces[i].Name = names[i]
		return nil
	})
	if err != nil {
		return nil, err
	}
	if err := a.dropCopies(); err != nil {
		return nil, err
	}
	return a, nil
}

// scan fills People and Strays from the folder dir, in the order of the files' names.
func (a *Album) scan(dir string) error {
	if !isFolder(dir) {
		return fmt.Errorf("%s is not a folder: name one that has a subfolder for each person", dir)
	}
	people, err := visibleNames(dir)
	if err != nil {
		return err
	}
	for _, person := range people {
		if !isFolder(filepath.Join(dir, person)) {
			a.Strays = append(a.Strays, person)
			continue
		}
		contents, err := visibleNames(filepath.Join(dir, person))
		if err != nil {
			return err
		}
		var pictures []string
		for _, file := range contents {
			name := path.Join(person, file)
			if images.IsImage(name) && !isFolder(filepath.Join(dir, name)) {
				pictures = append(pictures, name)
			} else {
				a.Strays = append(a.Strays, name)
			}
		}
		if len(pictures) > 0 {
			a.People = append(a.People, pictures)
		}
	}
	return nil
}

// systemFiles lists, in lower case, the names that macOS and Windows leave in folders for their own use.
var systemFiles = []string{"__macosx", "thumbs.db", "desktop.ini"}

// visibleNames lists a folder, without its hidden files and its systemFiles.
func visibleNames(dir string) ([]string, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, entry := range entries {
		name := entry.Name()
		hidden := strings.HasPrefix(name, ".")
		if !hidden && !slices.Contains(systemFiles, strings.ToLower(name)) {
			names = append(names, name)
		}
	}
	return names, nil
}

// isFolder reports whether name is a folder, or a symbolic link to one.
func isFolder(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.IsDir()
}

// errLayout returns the error for a folder that holds fewer than two people. Its advice depends on a.Strays.
func (a *Album) errLayout(dir string) error {
	advice := "give each person a subfolder of PGM, PPM, PNG, JPEG or TIFF files"
	for _, stray := range a.Strays {
		full := filepath.Join(dir, stray)
		if isFolder(full) { // a folder inside a person's folder, so dir may be one level too high
			advice = "if the people's folders are in " + filepath.Dir(full) + ", name that"
			break
		}
	}
	if len(a.Strays) > 0 {
		advice += fmt.Sprintf(" (skipped: %s)", Abridge(a.Strays))
	}
	return fmt.Errorf("fewer than two of the subfolders of %s hold pictures: %s", dir, advice)
}

// Abridge lists the first few of some names, and counts the rest.
func Abridge(names []string) string {
	const shown = 3
	if len(names) <= shown {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
}

// dropCopies removes repeated pictures from the album. A probe with a copy in the gallery would always be
// identified, which would inflate the accuracy. It refuses a picture that appears under two people.
func (a *Album) dropCopies() error {
	originals := map[[sha256.Size]byte]string{} // names, by the hash of their pixels
	isCopy := map[string]bool{}
	for _, f := range a.Faces {
		pixels, _ := binary.Append(nil, binary.LittleEndian, f.Pixels) // floats always encode
		sum := sha256.Sum256(pixels)
		original, seen := originals[sum]
		switch {
		case !seen:
			originals[sum] = f.Name
		case path.Dir(original) != path.Dir(f.Name):
			return fmt.Errorf("%s and %s are the same picture, under two people: remove one", original, f.Name)
		default:
			isCopy[f.Name] = true
			a.Copies = append(a.Copies, f.Name)
		}
	}
	a.Faces = slices.DeleteFunc(a.Faces, func(f Face) bool { return isCopy[f.Name] })
	for p, pictures := range a.People {
		a.People[p] = slices.DeleteFunc(pictures, func(name string) bool { return isCopy[name] })
	}
	return nil
}
