package reports

import (
	"context"
	"fmt"

	"github.com/cellbench/cellbench/bench"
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

func findWarpNudge(s *section) warpNudge {
	const side = 512
	e, err := bench.Parse(fmt.Sprintf("warp/variant=simd/spes=1/width=%d/height=%d", side, side))
	s.Check(err)
	count := func(matrix warp.Matrix, nudge bool) (wrong int) {
		s.Do(func(ctx context.Context, _ cellmodel.Options) (err error) {
			wrong, err = warpcell.WrongPixels(ctx, e, matrix, nudge)
			return err
		})
		return wrong
	}

	f := warpNudge{Side: side}
	f.Table.Header = []string{"Transform", "Wrong without the nudge", "Share without", "Wrong with it", "Share with"}
	add := func(name string, matrix warp.Matrix) wrongPixels {
		wrong := wrongPixels{Without: count(matrix, false), With: count(matrix, true)}
		f.Table.Add(name,
			table.Count(wrong.Without), table.Percent(float64(wrong.Without)/(side*side)),
			table.Count(wrong.With), table.Percent(float64(wrong.With)/(side*side)))
		return wrong
	}
	f.Identity = add("identity", warp.Identity())
	// The text does not quote the zooms, so they appear only in the table.
	add("zoom in by 3", zoomIn(3))
	add("zoom in by 4", zoomIn(4))
	f.Turned = add("turn and keystone", warp.Frame(side, side))
	return f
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
