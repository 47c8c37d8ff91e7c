// Package avogen has helpers for the programs that generate the native kernels' x86 assembly.
//
// A generator is a command in its kernel's internal/gen folder, which the
// kernel runs with "//go:generate go run ./internal/gen". It describes each
// routine once, for any [Width], with avo's build package, and hands that
// description to [Main].
package avogen

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"regexp"

	"github.com/mmcloughlin/avo/build"
)

// Main calls routines for each width, and writes the assembly to zPKG_amd64.s
// and its declarations to zPKG_amd64.go in the current folder.
func Main(pkg string, routines func(Width)) {
	log.SetFlags(0)
	routines(AVX2)
	routines(AVX512)

	base := "z" + pkg + "_amd64"
	// avo takes its options only as flags.
	err := errors.Join(flag.Set("pkg", pkg), flag.Set("out", base+".s"), flag.Set("stubs", base+".go"))
	if err != nil {
		log.Fatal(err)
	}
	build.Generate()

	asm, err := os.ReadFile(base + ".s")
	if err != nil {
		log.Fatal(err)
	}
	if err := checkAVX2(string(asm)); err != nil {
		log.Fatal(err)
	}
}

var (
	// avx2Routine matches an AVX2 routine's whole text, and captures its name. The text is any "Requires" comment, the
	// TEXT line, and the lines that follow, up to a blank line that no instruction or label comes after.
	avx2Routine = regexp.MustCompile(`(?m)^(?:// Requires: .*\n)?TEXT ·(\w+AVX2)\(SB\).*\n(?:.+\n|\n(?:\t|\w+:))*`)
	// avx512Only matches a requirement of AVX-512, or a register that only AVX-512 has.
	avx512Only = regexp.MustCompile(`AVX512\w+|\b(?:[XY](?:1[6-9]|[23]\d)|[ZK]\d+)\b`)
)

// checkAVX2 returns an error if an AVX2 routine in asm uses an instruction or a register of AVX-512. avo allocates from
// all 32 vector registers whatever the width, and tests on a processor with AVX-512 would not notice.
func checkAVX2(asm string) error {
	for _, m := range avx2Routine.FindAllStringSubmatch(asm, -1) {
		text, name := m[0], m[1]
		use := avx512Only.FindString(text)
		if use != "" {
			return fmt.Errorf("%s uses %s, which AVX2 lacks: keep to its instructions and 16 live vectors", name, use)
		}
	}
	return nil
}
