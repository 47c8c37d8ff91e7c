package reports

import (
	"context"
	"fmt"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/internal/table"
	"github.com/cellbench/cellbench/kernels/warp"
	"github.com/cellbench/cellbench/kernels/warp/warpcell"
)

// warpNudge measures the effect of the slides' "nudge", which adds one to the last bit of each floating-point
// coordinate. The nudge keeps a coordinate that falls just short of a whole number from being truncated to the
// previous pixel.
type warpNudge struct {
	Side             int         // the width and height of the image, in pixels
	Identity, Turned wrongPixels // for the identity transform, and for the benchmark's transform
	Table            table.Table
}

// wrongPixels counts the pixels that one transform gets wrong, without the nudge and with the nudge.
type wrongPixels struct{ Without, With int }

// nudgeSide is the width and height, in pixels, of the image on which the nudge is measured. The size is our
// choice. It is far below the default frame's, because counting wrong pixels needs exact mode, which is slow.
const nudgeSide = 512

func findWarpNudge(s *source) warpNudge {
	f := warpNudge{
		Side:     nudgeSide,
		Identity: countWrongPixels(s, warp.Identity()),
		Turned:   countWrongPixels(s, warp.Frame(nudgeSide, nudgeSide)),
	}
	f.Table.Header = []string{"Transform", "Wrong without the nudge", "Share without", "Wrong with it", "Share with"}
	f.tabulate("identity", f.Identity)
	f.tabulate("zoom in by 3", countWrongPixels(s, zoomIn(3)))
	f.tabulate("zoom in by 4", countWrongPixels(s, zoomIn(4)))
	f.tabulate("turn and keystone", f.Turned)
	return f
}

// countWrongPixels runs the variant simd with one transform, without the nudge and with it.
func countWrongPixels(s *source, matrix warp.Matrix) wrongPixels {
	name := fmt.Sprintf("warp/variant=simd/spes=1/width=%d/height=%d", nudgeSide, nudgeSide)
	e := s.parse(name)
	count := func(nudge bool) (wrong int) {
		s.Do(func(ctx context.Context, _ cellmodel.Options) (err error) {
			wrong, err = warpcell.WrongPixels(ctx, e, matrix, nudge)
			return err
		})
		return wrong
	}
	return wrongPixels{Without: count(false), With: count(true)}
}

// tabulate adds a transform's row to f.Table.
func (f *warpNudge) tabulate(transform string, wrong wrongPixels) {
	ofImage := func(pixels int) string { return table.Percent(float64(pixels) / (nudgeSide * nudgeSide)) }
	f.Table.Add(transform,
		table.Count(wrong.Without), ofImage(wrong.Without),
		table.Count(wrong.With), ofImage(wrong.With))
}

// zoomIn returns the transform that magnifies an image by a factor. A transform maps each output pixel to its place
// in the source, and the matrix's last row gives the divisor of both coordinates.
func zoomIn(factor float64) warp.Matrix {
	return warp.Matrix{
		1, 0, 0,
		0, 1, 0,
		0, 0, factor,
	}
}
