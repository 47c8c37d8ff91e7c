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

// warpNudge is what the slides gain by their nudge: they add one to the last bit of each
// coordinate, so that one just short of a whole number is not truncated to the pixel before.
type warpNudge struct {
	Side             int // of the square image
	Identity, Turned wrongPixels
	Table            table.Table
}

// wrongPixels counts those of one transform, without the nudge and with it.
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
	add("zoom in by 3", zoomIn(3))
	add("zoom in by 4", zoomIn(4))
	f.Turned = add("turn and keystone", warp.Frame(side, side))
	return f
}

// zoomIn is the transform that magnifies an image by a factor.
func zoomIn(factor float64) warp.Matrix {
	return warp.Matrix{
		1, 0, 0,
		0, 1, 0,
		0, 0, factor,
	}
}
