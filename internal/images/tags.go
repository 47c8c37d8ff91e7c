package images

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"

	"github.com/bep/imagemeta"
)

// tags maps the name of a TIFF or EXIF tag to its values; most tags have one value. It holds only those tags of the
// file's main image that are in wantedTags.
type tags map[string][]int

// wantedTags is the set of tags that affect how an image's pixels are decoded or displayed.
var wantedTags = map[string]bool{
	"BitsPerSample": true, "Compression": true, "ExtraSamples": true, "FillOrder": true, "Orientation": true,
	"PhotometricInterpretation": true, "PlanarConfiguration": true, "Predictor": true, "SampleFormat": true,
	"SamplesPerPixel": true, "SubfileType": true, "T4Options": true,
}

// readTags returns the wanted tags of a file. It ignores damaged metadata, as image viewers do; the decoder reports any
// damage to the image itself.
func readTags(data []byte, format imagemeta.ImageFormat) tags {
	const mainImage = "IFD0" // the first image file directory
	found := tags{}
	imagemeta.Decode(imagemeta.Options{
		R:               bytes.NewReader(data),
		ImageFormat:     format,
		Sources:         imagemeta.EXIF,
		ShouldHandleTag: func(tag imagemeta.TagInfo) bool { return tag.Namespace == mainImage && wantedTags[tag.Tag] },
		HandleTag: func(tag imagemeta.TagInfo) error {
			found[tag.Tag] = numbers(tag.Value)
			return nil
		},
	})
	return found
}

// numbers converts a tag's value to a list of integers. imagemeta gives the value as an integer of any type, a slice of
// integers, or a string of integers. Printed, they all become integers between spaces.
func numbers(value any) (list []int) {
	text := strings.Trim(fmt.Sprint(value), "[]")
	for field := range strings.FieldsSeq(text) {
		n, err := strconv.Atoi(field)
		if err == nil {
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
