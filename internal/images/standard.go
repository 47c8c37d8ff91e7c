package images

import (
	"encoding/binary"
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
	const grey, rgba = 1, 4 // channels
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
	var palette [256]color.NRGBA
	for i, c := range src.Palette[:min(len(src.Palette), len(palette))] {
		palette[i] = color.NRGBAModel.Convert(c).(color.NRGBA)
	}
	full := image.NewNRGBA(src.Rect)
	grey := true
	for y := range src.Rect.Dy() {
		for x, index := range src.Pix[y*src.Stride:][:src.Rect.Dx()] {
			c := palette[index]
			full.SetNRGBA(x, y, c)
			grey = grey && c.R == c.G && c.G == c.B
		}
	}
	m := fromStandard(full)
	if grey {
		m.Planes = m.Planes[:1]
	}
	return m
}

// deinterleave fills m's planes from rows of big-endian pixels, stride bytes apart.
func (m *Image) deinterleave(pix []byte, stride int) {
	channels := m.Channels()
	size := sampleBytes(m.Maxval)
	step := size * len(channels) // bytes of a pixel
	for y := range m.Height {
		for c, plane := range channels {
			from := pix[y*stride+c*size:]
			to := plane[y*m.Width:][:m.Width]
			if size == 1 {
				for x := range to {
					to[x] = uint16(from[x*step])
				}
				continue
			}
			for x := range to {
				to[x] = (uint16(from[x*step]) << 8) | uint16(from[x*step+1])
			}
		}
	}
}

// interleave returns big-endian pixels made of the given channels of m, scaled
// from 0..m.Maxval to 0..maxval. A nil channel has all its bits set, which as alpha means opaque.
func (m *Image) interleave(maxval int, channels ...[]uint16) []byte {
	scale := make([]uint16, m.Maxval+1)
	for v := range scale {
		scale[v] = uint16(divideRounding(v*maxval, m.Maxval))
	}
	size := sampleBytes(maxval)
	step := size * len(channels) // bytes of a pixel
	pix := slices.Repeat([]byte{0xff}, m.Width*m.Height*step)
	for c, channel := range channels {
		for i, v := range channel {
			v = scale[min(int(v), m.Maxval)]
			at := i*step + c*size
			if size == 1 {
				pix[at] = byte(v)
			} else {
				binary.BigEndian.PutUint16(pix[at:], v)
			}
		}
	}
	return pix
}

// rgb returns the red, green and blue planes. If m is grey, it returns the grey plane three times.
func (m *Image) rgb() [][]uint16 { return slices.Repeat(m.Planes, 3/len(m.Planes)) }

// standard converts m to one of package image's types, for an encoder. depth is the bits per sample, 8 or 16.
func (m *Image) standard(depth int) image.Image {
	bounds := image.Rect(0, 0, m.Width, m.Height)
	maxval := (1 << depth) - 1
	channels := m.Planes
	if len(m.Channels()) > 1 {
		channels = append(m.rgb(), m.Alpha) // package image has no type for grey with alpha, or for colour without it
	}
	pix := m.interleave(maxval, channels...)
	stride := m.Width * len(channels) * depth / 8
	switch {
	case len(channels) == 1 && depth == 8:
		return &image.Gray{Pix: pix, Stride: stride, Rect: bounds}
	case len(channels) == 1:
		return &image.Gray16{Pix: pix, Stride: stride, Rect: bounds}
	case depth == 16:
		return &image.NRGBA64{Pix: pix, Stride: stride, Rect: bounds}
	case m.Alpha == nil: // the JPEG encoder is fastest on RGBA
		return &image.RGBA{Pix: pix, Stride: stride, Rect: bounds}
	}
	return &image.NRGBA{Pix: pix, Stride: stride, Rect: bounds}
}
