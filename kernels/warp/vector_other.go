//go:build !amd64

package warp

import "image"

func (j *job) fillVectors(tile image.Rectangle, _ *local, _ bool) { j.fillPlain(tile) }
