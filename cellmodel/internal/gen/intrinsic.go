package main

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/cellbench/cellbench/cellmodel/isa"
)

// intrinsic writes the function of package spu that stands for an instruction. Its name is Si followed by name, as
// in SiFma, after the C intrinsic si_fma. It skips instructions that only the PowerXCell 8i (a later Cell) has, and
// those that do more than compute a register.
func intrinsic(w *bytes.Buffer, name string, op isa.Op) {
	info := op.Info()
	form := info.Form
	onlyComputesRegister := form.Flow == isa.Compute && form.WritesRT
	if !onlyComputesRegister || op.OnlyOn8i() {
		return
	}
	var params, sources []string
	imm := "0" // the immediate that is passed to execute, which is zero if the instruction has none
	immNote := ""
	for _, o := range form.Operands {
		switch {
		case !o.IsRegister():
			params = append(params, "imm int")
			imm = "imm"
			immNote = " The immediate must be a constant."
		case isInput(o, info):
			params = append(params, registers[o]+" Qword")
			sources = append(sources, registers[o])
		}
	}
	for len(sources) < isa.MaxSources { // execute always takes this many registers
		sources = append(sources, "Qword{}")
	}
	paramList := strings.Join(params, ", ")
	sourceList := strings.Join(sources, ", ")
	fmt.Fprintf(w, "\n// Si%s is the instruction %s.%s\n", name, info.Name, immNote)
	fmt.Fprintf(w, "func Si%s(%s) Qword { return execute(%#03x, %s, %s) }\n",
		name, paramList, info.Opcode, imm, sourceList)
}
