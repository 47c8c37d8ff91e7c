//go:build !amd64

package warp

import "image"

func (j *job) fillVectors(tile image.Rectangle, _ placement, _ int) { j.fillPlain(tile) }
