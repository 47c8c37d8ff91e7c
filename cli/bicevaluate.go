package cli

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/cellbench/cellbench/kernels/bic"
)

type bicEvaluateCmd struct {
	Folder  string `arg:"" help:"Folder with a subfolder of cropped faces for each person: PGM, PPM, PNG, JPEG or TIFF."`
	Gallery int    `placeholder:"N" help:"Pictures of each person to train on and match against (default half). The rest are identified."`
	Seed    uint64 `default:"1" help:"Seed of the split and of the training."`
	bicEngineFlags
	bicOutputFlags
}

func (*bicEvaluateCmd) Help() string {
	return `The table lists the pictures that were not identified; csv and json list them all.

Example:

  cellbench bic evaluate demo/people --seed 2 --plot cmc.svg`
}

func (c *bicEvaluateCmd) Run(e *env) error {
	if c.Gallery < 0 {
		return fmt.Errorf("--gallery is %d: ask for 1 picture or more", c.Gallery)
	}
	if err := c.check(); err != nil {
		return err
	}
	ctx, clearBar := followStages(e)
	defer clearBar()
	album, err := bic.ReadAlbum(ctx, c.Folder)
	if err != nil {
		return err
	}
	var pictures []string
	for _, name := range slices.Concat(album.People.Names(), album.Copies) {
		pictures = append(pictures, filepath.Join(c.Folder, name))
	}
	if err := c.check(pictures...); err != nil {
		return err
	}
	split := album.People.Split(c.Gallery, c.Seed)
	c.describe(e, album, split)
	var id bic.Identification
	err = c.compute(ctx, e, c.notes(e), func(ctx context.Context, engine bic.Engine) (err error) {
		id, err = engine.Evaluate(ctx, album, split, c.Top)
		return err
	})
	if err != nil {
		return err
	}
	if c.Format == "table" { // the table lists only the misidentified probes
		id.Rankings = slices.DeleteFunc(id.Rankings, func(r bic.Ranking) bool { return r.Rank == 1 })
	}
	return c.show(e, id)
}

// describe prints how the pictures were split into gallery and probes, and which files were skipped.
func (c *bicEvaluateCmd) describe(e *env, album *bic.Album, split bic.Split) {
	w := c.notes(e)
	fmt.Fprintf(w, "%d pictures of %d people: %d in the gallery, and %d probes to identify (seed %d).\n",
		len(album.Faces), len(album.People), len(split.Gallery), len(split.Probes), c.Seed)
	var untested []string
	for person, pictures := range album.People {
		if len(split.Training[person]) == len(pictures) {
			untested = append(untested, filepath.Dir(pictures[0]))
		}
	}
	remark := func(what string, names []string) {
		if len(names) > 0 {
			fmt.Fprintf(w, "%s: %s.\n", what, bic.Abridge(names))
		}
	}
	remark("People who are only trained on, and have no probe", untested)
	remark("Skipped, as copies of other pictures", album.Copies)
	remark("Skipped, as not a PGM, PPM, PNG, JPEG or TIFF file in a person's folder", album.Strays)
}
