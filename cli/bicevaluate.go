package cli

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/cellbench/cellbench/kernels/bic"
)

type bicEvaluateCmd struct {
	Folder  string `arg:"" help:"Folder with a subfolder of cropped faces for each person."`
	Gallery int    `placeholder:"N" help:"Pictures of each person to train on and match against (default half)."`
	Seed    uint64 `default:"1" help:"Seed of the split and of the training."`
	bicEngineFlags
	bicOutputFlags
}

func (*bicEvaluateCmd) Help() string {
	return `The pictures may be PGM, PPM, PNG, JPEG or TIFF. Those outside the gallery are the probes to identify.
The table lists the pictures that were not identified; csv and json list them all.

Example:

  cellbench bic evaluate demo/people --seed 2 --plot cmc.svg`
}

func (c *bicEvaluateCmd) Run(e *env) error {
	if c.Gallery < 0 { // zero stands for the default
		return fmt.Errorf("--gallery is %d: ask for 1 picture or more", c.Gallery)
	}
	if err := c.checkOutputFlags(); err != nil {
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
	// Check again, now that the pictures which the plot must not overwrite are known.
	if err := c.checkOutputFlags(pictures...); err != nil {
		return err
	}
	split := album.People.Split(c.Gallery, c.Seed)
	c.describe(e, album, split)
	var result bic.Identification
	err = c.compute(ctx, e, c.notes(e), func(ctx context.Context, engine bic.Engine) (err error) {
		result, err = engine.Evaluate(ctx, album, split, c.Top)
		return err
	})
	if err != nil {
		return err
	}
	if c.Format == "table" {
		identified := func(r bic.Ranking) bool { return r.Rank == 1 }
		result.Rankings = slices.DeleteFunc(result.Rankings, identified)
	}
	return c.show(e, result)
}

// describe prints how the pictures were split into gallery and probes, and which files were skipped.
func (c *bicEvaluateCmd) describe(e *env, album *bic.Album, split bic.Split) {
	w := c.notes(e)
	fmt.Fprintf(w, "%d pictures of %d people: %d in the gallery, and %d probes to identify (seed %d).\n",
		len(album.Faces), len(album.People), len(split.Gallery), len(split.Probes), c.Seed)
	var untested []string // people, by the names of their folders
	for person, pictures := range album.People {
		trainsOnAll := len(split.Training[person]) == len(pictures)
		if trainsOnAll {
			untested = append(untested, filepath.Dir(pictures[0]))
		}
	}
	remark := func(what string, names []string) {
		if len(names) > 0 {
			fmt.Fprintf(w, "%s: %s.\n", what, terminalText([]byte(bic.Abridge(names))))
		}
	}
	remark("People who are only trained on, and have no probe", untested)
	remark("Skipped, as copies of other pictures", album.Copies)
	remark("Skipped, as not a PGM, PPM, PNG, JPEG or TIFF file in a person's folder", album.Strays)
}
