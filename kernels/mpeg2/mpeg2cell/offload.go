package mpeg2cell

import (
	"encoding/binary"
	"fmt"
	"image"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/internal/alias"
	"github.com/cellbench/cellbench/internal/bytesize"
	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/kit"
	"github.com/cellbench/cellbench/kernels/mpeg2"
	"github.com/cellbench/cellbench/kernels/mpeg2/internal/codec"
)

// maxFrameBytes limits the total size of a video's frames, since the offload keeps them all in the Cell's main memory.
// It is a choice, well below [cellmodel.MaxMemory], which must also hold a stream of up to maxFile bytes. With a fixed
// limit, checkFit can say how many pictures fit, which [kit.CheckMemory] cannot.
const maxFrameBytes = bytesize.GiB

// codingBytes is the size of a picture's [codec.Coding] in memory, rounded up to whole 128-byte lines.
var codingBytes = cellmodel.RoundUp(binary.Size(codec.Coding{}), cellmodel.Line)

// An offload holds the video's data in the Cell's main memory: the stream, and each picture's coding and frame, in the
// stream's order.
type offload struct {
	problem         *problem
	video           *mpeg2.Video
	stream          cellmodel.EA
	codings, frames kit.Rect // a row for each picture

	parsing, reconstructing int64 // the cycles spent in each step, summed over the SPEs
}

// frameBytes returns the size of one frame in the Cell's main memory.
func (p *problem) frameBytes() int { return p.video.Layout().Quads() * codec.QuadBytes }

// checkFit returns an error if the video's frames exceed maxFrameBytes, or if a row of its slices does not fit a local
// store.
func (p *problem) checkFit() error {
	most := maxFrameBytes / p.frameBytes()
	if len(p.video.Pictures) > most {
		return fmt.Errorf("%s has %d pictures, whose frames outgrow a modelled Cell; use pictures=%d or machine=host",
			p.path, len(p.video.Pictures), most)
	}
	entry := routinesOf(p.Variant()).parse
	const what = "the decoder and the longest row of slices"
	return kit.CheckProgram(entry, bufferBytes(p.video), what, &p.Machine, kit.LargerStore)
}

// streamBytes returns how many bytes of the stream the SPEs fetch, including any zeros after its end.
func streamBytes(v *mpeg2.Video) int {
	lastPicture := &v.Pictures[len(v.Pictures)-1]
	lastRow := lastPicture.Rows[len(lastPicture.Rows)-1]
	first, bytes := linesOf(lastRow)
	return first + bytes
}

func (p *problem) Plan(chip *cellmodel.Chip) (kernels.Offload, error) {
	pictures := len(p.video.Pictures)
	perPicture := func(bytes int) kit.Rect {
		return kit.Rect{At: chip.Alloc(pictures * bytes), RowBytes: bytes, Rows: pictures, Pitch: bytes}
	}
	return &offload{
		problem: p,
		video:   p.video,
		stream:  chip.Alloc(streamBytes(p.video)),
		codings: perPicture(codingBytes),
		frames:  perPicture(p.frameBytes()),
	}, nil
}

func (o *offload) Put(chip *cellmodel.Chip) {
	// The data may go on past the last picture that is wanted, or end within the last line that is fetched.
	used := min(len(o.video.Data), streamBytes(o.video))
	cellmodel.Put(chip, o.stream, o.video.Data[:used])
	for i := range o.video.Pictures {
		coding, _ := binary.Append(nil, binary.BigEndian, &o.video.Pictures[i].Coding) // a Coding has a fixed size
		cellmodel.Put(chip, o.codings.Row(i), coding)
	}
}

func (o *offload) Run(ppe *cellmodel.PPE) kernels.Outcome {
	spes := o.problem.SPEs()
	workers := ppe.Start(spes, func(spe *cellmodel.SPE) { o.newWorker(spe).run() })
	q := newQueue(o.video)
	kit.Serve(ppe, spes, q)
	q.scan(ppe) // finds the rows on this thread, while Serve's threads hand them out
	region := ppe.Join(workers)
	return kernels.Outcome{Region: region, Metrics: o.metrics(region)}
}

// metrics returns a finished run's frame rate, and the shares of the SPEs' time that its two steps took.
func (o *offload) metrics(region cellmodel.Region) []kernels.Metric {
	seconds := o.problem.Machine.Seconds(region.Cycles())
	allCycles := region.Total().Cycles.Total() // summed over the SPEs, and then over the kinds of cycle
	percent := func(cycles int64) float64 { return 100 * float64(cycles) / float64(allCycles) }
	return []kernels.Metric{
		{Name: "frames-per-second", Value: float64(len(o.video.Pictures)) / seconds},
		{Name: "parse-percent", Value: percent(o.parsing)},
		{Name: "reconstruct-percent", Value: percent(o.reconstructing)},
	}
}

// Get copies the frames out of the Cell's main memory, and gives the problem those frames and their checksums.
func (o *offload) Get(chip *cellmodel.Chip) {
	var frames [][]codec.Quad
	for _, picture := range o.video.DisplayOrder() {
		frames = append(frames, o.getFrame(chip, picture))
	}
	p := o.problem
	p.frames = func(show func(*image.YCbCr) error) error {
		unpacked := p.video.NewImage()
		for _, frame := range frames {
			p.video.Unpack(unpacked, frame)
			if err := show(unpacked); err != nil {
				return err
			}
		}
		return nil
	}
	p.got, _ = checksums(p.frames) // p.frames fails only if its callback does, and the one in checksums cannot
}

// getFrame returns a copy of a picture's frame, arranged as [codec.Layout] describes.
func (o *offload) getFrame(chip *cellmodel.Chip, picture int) []codec.Quad {
	frame := make([]codec.Quad, o.video.Layout().Quads())
	cellmodel.Get(chip, o.frames.Row(picture), alias.Bytes(frame))
	return frame
}
