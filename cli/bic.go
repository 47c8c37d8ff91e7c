package cli

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/alecthomas/kong"

	"github.com/cellbench/cellbench/internal/files"
	"github.com/cellbench/cellbench/kernels/bic"
)

// bicCmd is the bic command, a face recogniser built on the Bayesian intrapersonal/extrapersonal classifier (BIC). In
// its terms, the gallery is the set of known faces, and a probe is a face to identify. Faces are compared by two
// distances: maximum likelihood (ML) and maximum a posteriori (MAP). The steps and files are those of the Face
// Identification Evaluation System of Colorado State University (CSU). The classifier models the differences between
// two images of one person (intrapersonal), and between images of two people (extrapersonal).
type bicCmd struct {
	Evaluate   bicEvaluateCmd   `cmd:"" help:"Measure the accuracy on a folder of cropped faces."`
	Preprocess bicPreprocessCmd `cmd:"" help:"Align, mask and equalise portraits."`
	Train      bicTrainCmd      `cmd:"" help:"Fit the intrapersonal and extrapersonal subspaces."`
	Project    bicProjectCmd    `cmd:"" help:"Write the ML and MAP distances between all the images of a list."`
	Identify   bicIdentifyCmd   `cmd:"" help:"Rank a gallery for each probe."`
	Demo       bicDemoCmd       `cmd:"" default:"withargs" help:"Run all four steps on generated faces."`
}

func (*bicCmd) Help() string {
	return `Evaluate needs only pictures. Preprocess, train, project and identify are the steps of the
CSU Face Identification Evaluation System, and read and write its files.

Example:

  cellbench bic demo --out demo
  cellbench bic evaluate demo/people`
}

type bicPreprocessCmd struct {
	Eyes   string `required:"" placeholder:"FILE" help:"Eye coordinates: name x1 y1 x2 y2 on each line."`
	Images string `required:"" placeholder:"DIR" help:"Folder of portraits: PGM, PPM, PNG, JPEG or TIFF."`
	Out    string `required:"" placeholder:"DIR" help:"Folder for the normalised .sfi images."`
}

func (*bicPreprocessCmd) Help() string {
	return `Example:

  cellbench bic preprocess --eyes demo/eyes.txt --images demo/pgm --out sfi`
}

func (c *bicPreprocessCmd) Run(e *env) error {
	ctx, clearBar := followStages(e)
	defer clearBar()
	faces, err := bic.Preprocess(ctx, c.Images, c.Eyes)
	if err != nil {
		return err
	}
	if err := faces.Save(ctx, c.Out); err != nil {
		return err
	}
	fmt.Fprintf(e.stdout, "Normalised %d images into %s.\n", len(faces), c.Out)
	return nil
}

// bicDefaults are the values that the tags of bicTrainCmd refer to.
var bicDefaults = kong.Vars{
	"bicDifferences": fmt.Sprint(bic.DefaultDifferences),
	"bicCutoff":      fmt.Sprint(bic.DefaultCutoff),
}

type bicTrainCmd struct {
	List  string `required:"" xor:"source" placeholder:"FILE" help:"Draw pairs of images from this .srt list."`
	Pairs string `required:"" xor:"source" placeholder:"FILE" help:"Take the pairs from this file instead."`

	Images      string  `required:"" placeholder:"DIR" help:"Folder of .sfi images."`
	Out         string  `required:"" placeholder:"STEM" help:"Write STEM.intra and STEM.extra."`
	Differences int     `default:"${bicDifferences}" help:"Pairs to draw for each subspace."`
	Seed        uint64  `default:"1" help:"Seed of the draw."`
	Cutoff      float64 `default:"${bicCutoff}" help:"Percentage of the eigenvectors to keep."`
	SavePairs   string  `placeholder:"FILE" help:"Also write the pairs, for --pairs."`
	bicEngineFlags
}

func (*bicTrainCmd) Help() string {
	return `A .srt list has one person's images on each line. Each line of a file of pairs is
"intra A B" for two images of one person, or "extra A B" for images of two people.

Example:

  cellbench bic train --list demo/all.srt --images sfi --out bayes`
}

// pairs reads the pairs of images to train on, or draws them at random.
func (c *bicTrainCmd) pairs() (bic.Pairs, error) {
	if c.Pairs != "" {
		return bic.ReadPairs(c.Pairs)
	}
	list, err := bic.ReadList(c.List)
	if err != nil {
		return bic.Pairs{}, err
	}
	return bic.DrawPairs(list, c.Differences, c.Seed)
}

// checkNames rejects output names that are malformed or would overwrite an input. It runs before training, which can
// take long.
func (c *bicTrainCmd) checkNames() error {
	intra, extra := bic.ModelFiles(c.Out)
	endsInFolder := filepath.Base(intra) == ".intra" // nothing is left of the stem
	if endsInFolder {
		return fmt.Errorf("--out is the start of two files' names, not a folder: write %s",
			filepath.Join(c.Out, "bayes"))
	}
	extension := files.Extension(c.SavePairs)
	if slices.Contains([]string{".sfi", ".intra", ".extra"}, extension) {
		return fmt.Errorf("the pairs are text, and saving them as %s could overwrite a real %s file: "+
			"end the name in .txt", c.SavePairs, extension)
	}
	inputs := []string{c.List, c.Pairs}
	// The model's files skip checkOutputs, which refuses a folder that does not exist yet. Model.Save creates theirs.
	for _, modelFile := range []string{intra, extra} {
		if err := files.Distinct(modelFile, inputs...); err != nil {
			return err
		}
	}
	return checkOutputs([]string{c.SavePairs}, inputs)
}

func (c *bicTrainCmd) Run(e *env) error {
	if err := c.checkNames(); err != nil {
		return err
	}
	pairs, err := c.pairs()
	if err != nil {
		return err
	}
	ctx, clearBar := followStages(e)
	defer clearBar()
	faces, err := bic.ReadFaces(ctx, c.Images, pairs.Names())
	if err != nil {
		return err
	}
	var model bic.Model
	err = c.compute(ctx, e, e.stdout, func(ctx context.Context, engine bic.Engine) (err error) {
		model, err = engine.Train(ctx, faces, pairs, c.Cutoff)
		return err
	})
	if err != nil {
		return err
	}
	if err := model.Save(ctx, c.Out); err != nil {
		return err
	}
	intra, extra := bic.ModelFiles(c.Out)
	fmt.Fprintf(e.stdout, "Kept %d of %d vectors in %s, and %d of %d in %s.\n",
		model.Intra.Basis.Cols, len(model.Intra.Values), intra,
		model.Extra.Basis.Cols, len(model.Extra.Values), extra)
	if c.SavePairs != "" {
		return pairs.Save(c.SavePairs)
	}
	return nil
}

type bicProjectCmd struct {
	Model  string `required:"" placeholder:"STEM" help:"Read STEM.intra and STEM.extra."`
	List   string `required:"" placeholder:"FILE" help:"The .srt list of the images to compare."`
	Images string `required:"" placeholder:"DIR" help:"Folder of .sfi images."`
	Out    string `required:"" placeholder:"DIR" help:"Write the distance folders DIR/ML and DIR/MAP."`
	bicEngineFlags
}

func (*bicProjectCmd) Help() string {
	return `Example:

  cellbench bic project --model bayes --list demo/all.srt --images sfi --out distances`
}

func (c *bicProjectCmd) Run(e *env) error {
	list, err := bic.ReadList(c.List)
	if err != nil {
		return err
	}
	mlDir, mapDir := filepath.Join(c.Out, "ML"), filepath.Join(c.Out, "MAP")
	if err := bic.CheckFolders(list.Names(), mlDir, mapDir); err != nil {
		return err
	}
	model, err := bic.ReadModel(c.Model)
	if err != nil {
		return err
	}
	ctx, clearBar := followStages(e)
	defer clearBar()
	faces, err := bic.ReadFaces(ctx, c.Images, list.Names())
	if err != nil {
		return err
	}
	var distances bic.Distances
	err = c.compute(ctx, e, e.stdout, func(ctx context.Context, engine bic.Engine) (err error) {
		distances, err = engine.Project(ctx, model, faces)
		return err
	})
	if err != nil {
		return err
	}
	if err := distances.Save(ctx, mlDir, mapDir); err != nil {
		return err
	}
	fmt.Fprintf(e.stdout, "Wrote the distances between %d images to %s and %s.\n", len(faces), mlDir, mapDir)
	return nil
}

type bicIdentifyCmd struct {
	Distances string `required:"" placeholder:"DIR" help:"Folder of distance files, such as distances/ML."`
	Probes    string `required:"" placeholder:"FILE" help:"The .srt list of the images to identify."`
	Gallery   string `required:"" placeholder:"FILE" help:"The .srt list of the known images."`
	People    string `placeholder:"FILE" help:"A .srt list that says who is who, for the accuracy."`
	bicOutputFlags
}

func (*bicIdentifyCmd) Help() string {
	return `Images with names in FERET's style, such as 00001aa, need no --people.

Example:

  cellbench bic identify --distances distances/MAP --probes demo/probes.srt --gallery demo/gallery.srt --plot cmc.svg`
}

func (c *bicIdentifyCmd) Run(e *env) error {
	if err := c.checkOutputFlags(c.Probes, c.Gallery, c.People); err != nil {
		return err
	}
	probes, err := bic.ReadList(c.Probes)
	if err != nil {
		return err
	}
	gallery, err := bic.ReadList(c.Gallery)
	if err != nil {
		return err
	}
	query := bic.Query{Probes: probes.Names(), Gallery: gallery.Names(), Top: c.Top}
	if c.People != "" {
		query.People, err = bic.ReadList(c.People)
		if err != nil {
			return err
		}
	}
	ctx, clearBar := followStages(e)
	defer clearBar()
	result, err := bic.Identify(ctx, bic.Folder(c.Distances), query)
	if err != nil {
		return err
	}
	return c.show(e, result)
}

type bicDemoCmd struct {
	People int    `default:"30" help:"People to invent."`
	Shots  int    `default:"6" help:"Portraits of each."`
	Seed   uint64 `default:"1" help:"Seed of the faces and of the training."`
	Out    string `placeholder:"DIR" help:"Save the portraits, eye coordinates and lists in this new folder."`
	bicEngineFlags
	bicOutputFlags
}

func (*bicDemoCmd) Help() string {
	return `The demonstration trains on the people that it then identifies, by their MAP distances.

Example:

  cellbench bic demo --out demo --plot cmc.svg`
}

func (c *bicDemoCmd) Run(e *env) error {
	entries, _ := os.ReadDir(c.Out) // there are none without --out, or if the folder does not exist yet
	if len(entries) > 0 {
		return fmt.Errorf("the folder %s is not empty: name a new one", c.Out)
	}
	if err := c.checkTopAndPlotName(); err != nil {
		return err
	}
	if c.Out == "" { // otherwise the plot may go in that folder, which need not exist yet
		if err := checkOutputs([]string{c.Plot}, nil); err != nil {
			return err
		}
	}
	ctx, clearBar := followStages(e)
	defer clearBar()
	studio := bic.Studio{People: c.People, Shots: c.Shots, Seed: c.Seed}
	var result bic.Identification
	err := c.compute(ctx, e, c.notes(e), func(ctx context.Context, engine bic.Engine) (err error) {
		result, err = studio.Demonstrate(ctx, engine, c.Top)
		return err
	})
	if err != nil {
		return err
	}
	if c.Out != "" {
		if err := studio.Save(ctx, c.Out); err != nil {
			return err
		}
	}
	return c.show(e, result)
}
