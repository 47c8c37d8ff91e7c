package platform

import (
	"os"
	"os/exec"
	"strings"
	"testing"
)

func TestOtherProcessorsGetAClearMessage(t *testing.T) {
	for _, arch := range []string{"386", "arm", "s390x"} {
		build := exec.Command("go", "build", ".")
		build.Env = append(os.Environ(), "GOOS=linux", "GOARCH="+arch)
		out, _ := build.CombinedOutput()
		if !strings.Contains(string(out), "needs a 64-bit little-endian processor") {
			t.Errorf("%s: the build says %q", arch, out)
		}
	}
}

func TestEveryKernelImportsThisPackage(t *testing.T) {
	const format = `{{if .GoFiles}}{{.ImportPath}} {{join .Deps " "}}{{end}}`
	list := exec.Command("go", "list", "-f", format, "../../kernels/...", "../../cellmodel", "../../cellmodel/asm")
	out, err := list.Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(out)) {
		path, imports, _ := strings.Cut(line, " ")
		if !strings.Contains(path, "/internal/") && !strings.Contains(imports, "cellbench/internal/platform") {
			t.Errorf("%s would build on any processor", path)
		}
	}
}
