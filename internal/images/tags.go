package images

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"

	"github.com/bep/imagemeta"
)

// tags holds the TIFF or EXIF tags of a file's main image that decide how it looks.
// Each has its values, which for most is one. A tag that is absent has none.
type tags map[string][]int

var wantedTags = map[string]bool{
	"BitsPerSample": true, "Compression": true, "ExtraSamples": true, "FillOrder": true, "Orientation": true,
	"PhotometricInterpretation": true, "PlanarConfiguration": true, "Predictor": true, "SampleFormat": true,
	"SamplesPerPixel": true, "SubfileType": true, "T4Options": true,
}

// readTags returns the tags that can be read. Like a viewer, it passes over
// damaged metadata, and leaves it to the decoder to judge the file.
func readTags(data []byte, format imagemeta.ImageFormat) tags {
	found := tags{}
	imagemeta.Decode(imagemeta.Options{
		R:               bytes.NewReader(data),
		ImageFormat:     format,
		Sources:         imagemeta.EXIF,
		ShouldHandleTag: func(tag imagemeta.TagInfo) bool { return tag.Namespace == "IFD0" && wantedTags[tag.Tag] },
		HandleTag: func(tag imagemeta.TagInfo) error {
			found[tag.Tag] = numbers(tag.Value)
			return nil
		},
	})
	return found
}

// numbers reads a tag's value, which imagemeta gives as an integer of any type, a
// slice of them, or a string of them.
func numbers(value any) (list []int) {
	for _, field := range strings.Fields(strings.Trim(fmt.Sprint(value), "[]")) {
		if n, err := strconv.Atoi(field); err == nil {
			list = append(list, n)
		}
	}
	return list
}

// first returns a tag's first value, or fallback if it has none.
func (t tags) first(name string, fallback int) int {
	if len(t[name]) == 0 {
		return fallback
	}
	return t[name][0]
}
