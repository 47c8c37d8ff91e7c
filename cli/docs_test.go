package cli

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/cellbench/cellbench/internal/arrays"
	"github.com/cellbench/cellbench/internal/images"
	"github.com/cellbench/cellbench/kernels/kit"
)

// A shellBlock's submatches are its commands, and any output that is shown right after.
var shellBlock = regexp.MustCompile("(?s)```sh\n(.*?)```\n(?:\n```text\n(.*?)```)?")

var inputFlag = regexp.MustCompile(`--in (\S+)`)

// writeInputs makes, in the working folder, the files that the pages take a reader to have.
func writeInputs(t *testing.T) {
	array := func(name string, shape ...int) error {
		count := shape[0]
		if len(shape) == 2 {
			count *= shape[1]
		}
		return arrays.Write(name, arrays.Array[float64]{Shape: shape, Data: kit.Noise[float64](count, 1, 0, 0.1)})
	}
	picture := images.New(64, 48, 1, 255)
	for i := range picture.Planes[0] {
		picture.Planes[0][i] = uint16(i % 251)
	}
	text := bytes.Repeat([]byte("a block "), 100)
	err := errors.Join(
		array("a.npy", 6, 4), array("b.npy", 4, 2), array("data.npy", 16, 4),
		array("signal.npy", 256), array("filter.npy", 8), array("probabilities.npy", 4),
		images.Write("photo.png", picture), images.Write("scan.pgm", picture),
		os.WriteFile("book.txt", text, 0o666), os.WriteFile("plain.bin", text, 0o666))
	if err != nil {
		t.Fatal(err)
	}
}

// TestCommandsInTheDocs runs each cellbench command in an sh block of the README
// and the pages under docs, in order, among the examples and some made-up inputs.
func TestCommandsInTheDocs(t *testing.T) {
	root, err := filepath.Abs("..")
	if err != nil {
		t.Fatal(err)
	}
	pages, _ := filepath.Glob(filepath.Join(root, "docs", "*.md"))
	kernelPages, _ := filepath.Glob(filepath.Join(root, "docs", "kernels", "*.md"))
	ran := 0
	for _, page := range slices.Concat(pages, kernelPages, []string{filepath.Join(root, "README.md")}) {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		t.Run(filepath.Base(page), func(t *testing.T) {
			t.Chdir(t.TempDir())
			if err := os.CopyFS(".", os.DirFS(filepath.Join(root, "docs", "examples"))); err != nil {
				t.Fatal(err)
			}
			writeInputs(t)
			for _, block := range shellBlock.FindAllStringSubmatch(strings.ReplaceAll(string(text), "\r", ""), -1) {
				var stdout, stderr strings.Builder
				for line := range strings.Lines(block[1]) {
					args, ok := strings.CutPrefix(line, "cellbench ")
					if !ok {
						continue
					}
					args, _, _ = strings.Cut(args, " #")
					args, _, _ = strings.Cut(args, " >")
					for _, input := range inputFlag.FindAllStringSubmatch(args, -1) {
						if _, err := os.Stat(input[1]); err != nil {
							t.Skipf("writeInputs makes no %s for %s", input[1], line)
						}
					}
					ran++
					if Run(t.Context(), strings.Fields(args), &stdout, &stderr) != 0 {
						t.Fatalf("%s%s", line, &stderr)
					}
				}
				if stdout.Len() > 0 && !strings.Contains(stdout.String(), block[2]) {
					t.Errorf("%sprints\n%s\nbut the page shows\n%s", block[1], &stdout, block[2])
				}
			}
		})
	}
	if ran == 0 {
		t.Error("the docs have no commands")
	}
}

// TestTheStencilsVersionsAgreeAndGetQuicker holds docs/jobs.md to what it says of its example.
func TestTheStencilsVersionsAgreeAndGetQuicker(t *testing.T) {
	const width, height = 1024, 256
	grid, want := make([]float32, width*height), make([]float32, width*height)
	for i := range grid {
		grid[i] = float32(i * i % 1009) // whole numbers, so that no sum is rounded
	}
	for i := width; i < len(grid)-width; i++ {
		if i%width != 0 && i%width != width-1 {
			want[i] = (grid[i-width] + grid[i+width] + grid[i-1] + grid[i+1]) / 4
		}
	}
	encode := func(cells []float32) []byte {
		data, _ := binary.Append(nil, binary.BigEndian, cells)
		return data
	}
	in, out := filepath.Join(t.TempDir(), "in"), filepath.Join(t.TempDir(), "out")
	if err := os.WriteFile(in, encode(grid), 0o666); err != nil {
		t.Fatal(err)
	}
	var cycles []int
	for _, version := range []string{"1", "2", "3"} {
		var stdout, stderr bytes.Buffer
		Run(t.Context(), []string{"exec", "../docs/examples/stencil.go", "--inbox", version, "--format", "json",
			"--load", "0x100000=" + in, "--save", "0x200000:1048576=" + out}, &stdout, &stderr)
		var result struct{ Cycles int }
		err := json.Unmarshal(stdout.Bytes(), &result)
		if err != nil || stderr.Len() > 0 {
			t.Fatal(err, &stderr)
		}
		got, _ := os.ReadFile(out)
		if !bytes.Equal(got, encode(want)) {
			t.Errorf("version %s blurs wrongly", version)
		}
		cycles = append(cycles, result.Cycles)
	}
	if cycles[1] > cycles[0]/2 || cycles[2] > cycles[0]/4 {
		t.Errorf("the versions take %d cycles; want the second to halve the first's, and the third to quarter them",
			cycles)
	}
}
