package rc5cell

import (
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cellbench/cellbench/kernels"
	"github.com/cellbench/cellbench/kernels/kerneltest"
)

func TestConformance(t *testing.T) {
	kerneltest.Conform(t, Kernel, "case=encrypt/blocks=11003/spes=2", "case=decrypt/blocks=1501/spes=16/key=none")
}

// The vector code has other paths for rounds that are not fours and dozens.
func TestAnyRounds(t *testing.T) {
	for _, direction := range Kernel.Cases {
		for _, variant := range Kernel.Variants {
			for _, rounds := range []int{0, 1, 4, 7, 11, 13, 24, 255} {
				keys := fmt.Sprintf("case=%s/variant=%s/rounds=%d/blocks=130/spes=1", direction, variant, rounds)
				if !kerneltest.Run(t, Kernel, keys, kernels.Options{}).Verified {
					t.Errorf("%s is not verified", keys)
				}
			}
		}
	}
}

func writeFile(t *testing.T, data []byte) string {
	path := filepath.Join(t.TempDir(), "in")
	if err := os.WriteFile(path, data, 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestRivestsVectorThroughFiles(t *testing.T) {
	const key, plain, cipher = "915F4619BE41B2516355A50110A9CE91", "21a5dbee154b8f6d", "f7c013ac5b2b8952"
	for _, c := range []struct{ direction, in, want string }{{"encrypt", plain, cipher}, {"decrypt", cipher, plain}} {
		data, _ := hex.DecodeString(c.in)
		options := kernels.Options{In: []string{writeFile(t, data)}, Out: filepath.Join(t.TempDir(), "out")}
		for _, variant := range Kernel.Variants {
			kerneltest.Run(t, Kernel, "case="+c.direction+"/key="+key+"/variant="+variant, options)
			out, err := os.ReadFile(options.Out)
			got := hex.EncodeToString(out)
			if err != nil || got != c.want {
				t.Errorf("%s in %s gives %s, %v; want %s", c.direction, variant, got, err, c.want)
			}
		}
	}
}

func TestRefusals(t *testing.T) {
	for _, key := range []string{"abc", "0x12", "secret", strings.Repeat("00", 256)} {
		kerneltest.Refuses(t, Kernel, "key="+key, kernels.Options{}, "two hexadecimal digits")
	}
	for _, size := range []int{0, 13} {
		options := kernels.Options{In: []string{writeFile(t, make([]byte, size))}}
		kerneltest.Refuses(t, Kernel, "case=encrypt", options, "whole blocks")
	}
}

func TestVerifyRejectsAWrongBit(t *testing.T) {
	p := kerneltest.Solve(t, Kernel, "blocks=9/key="+strings.Repeat("a5", 255), kernels.Options{}).(*problem)
	p.out[len(p.out)-1] ^= 1
	if p.Verify() == nil {
		t.Error("a wrong last bit passes")
	}
}

func TestTunedIsWithinATenthOfItsBound(t *testing.T) {
	for _, direction := range Kernel.Cases {
		for _, spes := range []int{1, 8} {
			r := kerneltest.Fast(t, Kernel, fmt.Sprintf("case=%s/variant=tuned/spes=%d", direction, spes))
			share := r.Rate() / PipeBound(r.Experiment)
			if share < 0.9 || share > 1 {
				t.Errorf("%v runs at %.3f of the even pipe's bound", r.Experiment, share)
			}
		}
	}
}
