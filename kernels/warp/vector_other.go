//go:build !amd64

package warp

import "image"

// fillVectors fills a tile in plain Go, since only amd64 has vector routines.
func (j *job) fillVectors(tile image.Rectangle, _ *tileTransform, _ bool) { j.fillPlain(tile) }
