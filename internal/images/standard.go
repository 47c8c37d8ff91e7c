package images

import (
	"image"
	"image/color"
	"image/draw"
	"slices"
)

// fromStandard splits a decoded image into planes, and drops its alpha if every pixel is opaque. The bounds of src must
// start at (0, 0), as those of a decoded image do.
func fromStandard(src image.Image) *Image {
	bounds := src.Bounds()
	split := func(pix []byte, stride, channels, maxval int) *Image {
		m := New(bounds.Dx(), bounds.Dy(), channels, maxval)
		m.deinterleave(pix, stride)
		if m.Alpha != nil && int(slices.Min(m.Alpha)) == maxval {
			m.Alpha = nil
		}
		return m
	}
	redraw := func(dst draw.Image) *Image {
		draw.Draw(dst, bounds, src, bounds.Min, draw.Src)
		return fromStandard(dst)
	}
	const ( // numbers of channels
		grey = greyPlanes
		rgba = colourPlanes + 1
	)
	switch src := src.(type) {
	case *image.Gray:
		return split(src.Pix, src.Stride, grey, max8)
	case *image.Gray16:
		return split(src.Pix, src.Stride, grey, max16)
	case *image.NRGBA:
		return split(src.Pix, src.Stride, rgba, max8)
	case *image.NRGBA64:
		return split(src.Pix, src.Stride, rgba, max16)
	case *image.RGBA: // this type and the next are premultiplied by alpha, which redraw undoes
		if src.Opaque() {
			return split(src.Pix, src.Stride, rgba, max8)
		}
		return redraw(image.NewNRGBA(bounds))
	case *image.RGBA64:
		if src.Opaque() {
			return split(src.Pix, src.Stride, rgba, max16)
		}
		return redraw(image.NewNRGBA64(bounds))
	case *image.Paletted:
		return fromPaletted(src)
	default: // JPEG's YCbCr and CMYK, which are opaque
		return redraw(image.NewRGBA(bounds))
	}
}

// fromPaletted converts an image that has a palette. The result is grey if every pixel's colour is a grey.
func fromPaletted(src *image.Paletted) *Image {
	var palette [max8 + 1]color.NRGBA // an entry for every index that a pixel can hold
	usable := min(len(src.Palette), len(palette))
	for i, c := range src.Palette[:usable] {
		palette[i] = color.NRGBAModel.Convert(c).(color.NRGBA)
	}
	full := image.NewNRGBA(src.Rect)
	grey := true
	for y := range src.Rect.Dy() {
		row := src.Pix[y*src.Stride:][:src.Rect.Dx()]
		for x, index := range row {
			c := palette[index]
			full.SetNRGBA(x, y, c)
			if c.R != c.G || c.G != c.B {
				grey = false
			}
		}
	}
	m := fromStandard(full)
	if grey {
		m.Planes = m.Planes[:greyPlanes]
	}
	return m
}

// toStandard converts m to one of package image's types, for an encoder. depth is the bits per sample, 8 or 16.
func (m *Image) toStandard(depth int) image.Image {
	bounds := image.Rect(0, 0, m.Width, m.Height)
	maxval := (1 << depth) - 1
	channels := m.Planes
	if !m.isOpaqueGrey() {
		// Package image has no type for grey with alpha, or for RGB without it. interleave makes a nil Alpha opaque.
		channels = append(m.rgb(), m.Alpha)
	}
	pix := m.interleave(maxval, channels...)
	stride := m.Width * len(channels) * sampleBytes(maxval)
	switch {
	case m.isOpaqueGrey() && depth == 8:
		return &image.Gray{Pix: pix, Stride: stride, Rect: bounds}
	case m.isOpaqueGrey():
		return &image.Gray16{Pix: pix, Stride: stride, Rect: bounds}
	case depth == 16:
		return &image.NRGBA64{Pix: pix, Stride: stride, Rect: bounds}
	case m.Alpha == nil: // the JPEG encoder is fastest on RGBA
		return &image.RGBA{Pix: pix, Stride: stride, Rect: bounds}
	}
	return &image.NRGBA{Pix: pix, Stride: stride, Rect: bounds}
}
