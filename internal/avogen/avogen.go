// Package avogen has helpers for the programs that generate the native kernels' x86 assembly.
//
// A generator is a command in its kernel's internal/gen folder, which the
// kernel runs with "//go:generate go run ./internal/gen". It describes each
// routine once, for any [Width], with avo's build package, and hands that
// description to [Main].
package avogen

import (
	"flag"
	"fmt"
	"log"
	"os"
	"regexp"

	"github.com/mmcloughlin/avo/build"
)

// Main calls routines for each width, and writes the assembly to zPKG_amd64.s
// and its declarations to zPKG_amd64.go in the current folder. It exits on an
// error, such as an AVX2 routine that needs AVX-512.
func Main(pkg string, routines func(Width)) {
	log.SetFlags(0)
	routines(AVX2)
	routines(AVX512)

	base := "z" + pkg + "_amd64"
	// avo takes its options only as flags.
	options := map[string]string{"pkg": pkg, "out": base + ".s", "stubs": base + ".go"}
	for name, value := range options {
		if err := flag.Set(name, value); err != nil {
			log.Fatal(err)
		}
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

// These patterns match parts of a routine, as avo prints it.
const (
	requiresLine = `// Requires: .*\n`
	avx2TextLine = `TEXT ·(\w+AVX2)\(SB\).*\n`
	filledLine   = `.+\n`
	innerBlank   = `\n(?:\t|\w+:)` // a blank line, and the start of an instruction or a label after it
)

var (
	// avx2Routine matches an AVX2 routine's whole text, and captures its name.
	avx2Routine = regexp.MustCompile(
		`(?m)^(?:` + requiresLine + `)?` + avx2TextLine + `(?:` + filledLine + `|` + innerBlank + `)*`)
	// avx512Only matches a requirement of AVX-512, or a register that only AVX-512 has: an X or Y register from 16 up,
	// or any Z or K register.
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
