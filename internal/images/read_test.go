package images

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func readSample(name string) (*Image, error) { return Read(filepath.Join("testdata", name)) }

func TestFaxesOfBothPolarities(t *testing.T) {
	want := []uint16{255, 0, 0, 0, 0, 0, 0, 0}
	for _, name := range []string{"fax4-black-is-zero.tif", "fax4-white-is-zero.tif", "fax3-fill-order-2.tif"} {
		m, err := readSample(name)
		if err != nil {
			t.Fatal(err)
		}
		got := m.Planes[0][:len(want)]
		if !slices.Equal(got, want) {
			t.Errorf("%s begins %v, want %v", name, got, want)
		}
	}
}

func TestUnreadFeaturesAreNamed(t *testing.T) {
	for name, feature := range map[string]string{
		"arithmetic.jpg":          "arithmetic coding",
		"big.tif":                 "BigTIFF",
		"cmyk.tif":                "CMYK",
		"fax3-2d.tif":             "two-dimensional Group 3",
		"fax3-fill.tif":           "fill bits",
		"fill-order-2.tif":        "FillOrder 2",
		"float.tif":               "floating-point",
		"grey-alpha.tif":          "alpha beside grey",
		"jpeg.tif":                "JPEG compression",
		"planar.tif":              "planar configuration",
		"progressive-restart.jpg": "restart markers",
		"sampling-3x1.jpg":        "subsampling ratio",
		"separate-restart.jpg":    "restart markers",
		"thumbnail.tif":           "a thumbnail as",
	} {
		_, err := readSample(name)
		if err == nil || !strings.Contains(err.Error(), feature) || strings.Contains(err.Error(), "damaged") {
			t.Errorf("%s: got %v, want a refusal of %s", name, err, feature)
		}
	}
}

// The wanted pixels are those of Pillow's ImageOps.exif_transpose.
func TestEveryOrientation(t *testing.T) {
	for orientation, want := range map[int][]uint16{
		1: {0, 1, 2, 3, 4, 5}, 2: {2, 1, 0, 5, 4, 3}, 3: {5, 4, 3, 2, 1, 0}, 4: {3, 4, 5, 0, 1, 2},
		5: {0, 3, 1, 4, 2, 5}, 6: {3, 0, 4, 1, 5, 2}, 7: {5, 2, 4, 1, 3, 0}, 8: {2, 5, 1, 4, 0, 3},
	} {
		m := New(3, 2, 2, 255)
		for _, channel := range m.Channels() {
			copy(channel, []uint16{0, 1, 2, 3, 4, 5})
		}
		m.orient(tags{"Orientation": {orientation}})
		upended := orientation >= 5
		if !slices.Equal(m.Planes[0], want) || !slices.Equal(m.Alpha, want) || (m.Width == 2) != upended {
			t.Errorf("orientation %d gives %+v, want %v", orientation, m, want)
		}
	}
}

func TestEachFormatIsTurnedUpright(t *testing.T) {
	for _, name := range []string{"turned.png", "turned.tif", "jpeg-named.png"} {
		m, err := readSample(name)
		if err != nil {
			t.Fatal(err)
		}
		if !m.Turned {
			t.Errorf("%s was not turned", name)
		}
		want := []uint16{150, 0, 200, 50, 250, 100}
		if name != "jpeg-named.png" && !slices.Equal(m.Planes[0], want) {
			t.Errorf("%s is %v, want %v", name, m.Planes[0], want)
		}
	}
}
