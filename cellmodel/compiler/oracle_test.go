package compiler

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/cellbench/cellbench/cellmodel/machine"
	"github.com/cellbench/cellbench/cellmodel/runner"
)

// execute compiles a program and runs it on one SPE.
func execute(f File) (*runner.Execution, error) {
	image, err := Program([]File{f}, Options{})
	if err != nil {
		return nil, err
	}
	m, err := machine.Preset("ps3")
	if err != nil {
		return nil, err
	}
	launch := runner.Launch{SPEs: 1, MaxCycles: 1e9}
	return runner.New(m, runner.Options{}).Exec(context.Background(), image, launch)
}

var faultLine = regexp.MustCompile(`\.go:(\d+)\)`)

// onSPU returns what a program prints, and the line of any fault that ends it.
func onSPU(t *testing.T, f File) string {
	t.Helper()
	run, err := execute(f)
	var fault *runner.Fault
	if errors.As(err, &fault) && faultLine.MatchString(fault.Place) && !errors.Is(err, runner.ErrRunaway) {
		return fmt.Sprintf("%sfault at line %s\n", run.Endings[0].Output, faultLine.FindStringSubmatch(fault.Place)[1])
	}
	if err != nil {
		t.Fatal(err)
	}
	return string(run.Endings[0].Output)
}

// driver runs each of some packages, and prints what onSPU would.
const driver = `package main

import (
	"runtime"
	"strings"
	%s
)

func run(main func()) {
	defer func() {
		for depth := 0; recover() != nil || depth > 0; depth++ {
			if _, file, line, _ := runtime.Caller(depth); strings.HasSuffix(file, "/program.go") {
				println("fault at line", line)
				break
			}
		}
		println("end of program")
	}()
	main()
}

func main() {
	%s
}
`

// natively returns what programs print when the Go toolchain builds them. They become packages of one executable,
// through an overlay, so that they can import this module's.
func natively(t *testing.T, programs []File) []string {
	t.Helper()
	here, err := filepath.Abs("oracle")
	if err != nil {
		t.Fatal(err)
	}
	temporary := t.TempDir()
	overlay := map[string]string{}
	write := func(name string, data []byte) string {
		path := filepath.Join(temporary, name)
		if err := os.WriteFile(path, data, 0o666); err != nil {
			t.Fatal(err)
		}
		return path
	}
	var imports, calls strings.Builder
	for i, f := range programs {
		name := fmt.Sprint("p", i)
		source := strings.Replace(string(f.Source), "package main", "package "+name, 1) + "\nfunc Main() { main() }\n"
		overlay[filepath.Join(here, name, "program.go")] = write(name+".go", []byte(source))
		fmt.Fprintf(&imports, "%q\n", "github.com/cellbench/cellbench/cellmodel/compiler/oracle/"+name)
		fmt.Fprintf(&calls, "run(%s.Main)\n", name)
	}
	overlay[filepath.Join(here, "main.go")] = write("main.go", fmt.Appendf(nil, driver, &imports, &calls))
	description, _ := json.Marshal(map[string]map[string]string{"Replace": overlay})
	overlayPath := write("overlay.json", description)
	output, err := exec.Command("go", "run", "-overlay", overlayPath, "./oracle").CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return strings.Split(string(output), "end of program\n")
}

// agreeWithGo checks that each program does the same on the SPU as on the host.
func agreeWithGo(t *testing.T, programs []File) {
	for i, want := range natively(t, programs)[:len(programs)] {
		t.Run(filepath.Base(programs[i].Name), func(t *testing.T) {
			if want == "" {
				t.Fatal("the program prints nothing")
			}
			gotLines := strings.Split(onSPU(t, programs[i]), "\n")
			wantLines := strings.Split(want, "\n")
			wrong := 0
			for n := 0; n < min(len(gotLines), len(wantLines)) && wrong < 5; n++ {
				if gotLines[n] != wantLines[n] {
					t.Errorf("line %d of the output is %q, want %q", n+1, gotLines[n], wantLines[n])
					wrong++
				}
			}
			if len(gotLines) != len(wantLines) {
				t.Errorf("the output has %d lines, want %d", len(gotLines), len(wantLines))
			}
			if t.Failed() {
				keep(t, programs[i])
			}
		})
	}
}

// keep saves a program among the test's artifacts, which go test -artifacts leaves behind.
func keep(t *testing.T, f File) {
	if err := os.WriteFile(filepath.Join(t.ArtifactDir(), filepath.Base(f.Name)), f.Source, 0o666); err != nil {
		t.Error(err)
	}
}

func readPrograms(t testing.TB, pattern string) []File {
	paths, _ := filepath.Glob(pattern)
	if len(paths) == 0 {
		t.Fatalf("no file matches %s", pattern)
	}
	var programs []File
	for _, path := range paths {
		source, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		programs = append(programs, File{Name: path, Source: source})
	}
	return programs
}

func TestProgramsAgreeWithGo(t *testing.T) { agreeWithGo(t, readPrograms(t, "testdata/*/*.go")) }
