package images

// A transform takes a file's stored pixels to the displayed image. The mirrors apply first, and then the transposition.
type transform struct {
	mirrorX   bool // swap left and right
	mirrorY   bool // swap top and bottom
	transpose bool // swap rows and columns
}

// asStored is the value of the EXIF Orientation tag that leaves the pixels as they are stored.
const asStored = 1

// transforms holds the transform for each of the other values of the Orientation tag.
var transforms = map[int]transform{
	2: {mirrorX: true},
	3: {mirrorX: true, mirrorY: true},
	4: {mirrorY: true},
	5: {transpose: true},
	6: {mirrorY: true, transpose: true}, // a quarter turn clockwise
	7: {mirrorX: true, mirrorY: true, transpose: true},
	8: {mirrorX: true, transpose: true}, // a quarter turn anticlockwise
}

// orient rotates or mirrors m in place, as the Orientation tag in metadata specifies.
func (m *Image) orient(metadata tags) {
	orientation := metadata.first("Orientation", asStored)
	t, ok := transforms[orientation]
	if !ok { // asStored, or a value that EXIF does not define
		return
	}
	stored := make([]uint16, m.Width*m.Height)
	for _, channel := range m.Channels() {
		copy(stored, channel)
		t.apply(channel, stored, m.Width, m.Height)
	}
	if t.transpose {
		m.Width, m.Height = m.Height, m.Width
	}
	m.Turned = true
}

// apply fills dst from a stored channel of the given size.
func (t transform) apply(dst, stored []uint16, width, height int) {
	// A step along a stored row, or down a stored column, moves this far in dst.
	across, down := 1, width
	if t.transpose {
		across, down = height, 1
	}
	origin := 0 // the index in dst of the first stored pixel
	if t.mirrorX {
		origin += (width - 1) * across
		across = -across
	}
	if t.mirrorY {
		origin += (height - 1) * down
		down = -down
	}
	for y := range height {
		for x, v := range stored[y*width:][:width] {
			dst[origin+x*across+y*down] = v
		}
	}
}
