package kit

import (
	"context"
	"fmt"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/cellmodel/machine"
	"github.com/cellbench/cellbench/internal/bytesize"
	"github.com/cellbench/cellbench/kernels"
)

// CheckMemory returns an error if an experiment needs more main memory than the model has. It finds out by calling
// allocate on a chip that holds no data, so it is quick at any size. On the host it returns nil.
//
// In the error message, the argument what names the things allocated, in the plural, and the argument instead names an
// alternative to smaller sizes.
func CheckMemory(e kernels.Experiment, what, instead string, allocate func(*cellmodel.Chip)) error {
	if e.OnHost() {
		return nil
	}
	chip := cellmodel.New(e.Machine, cellmodel.Options{Mode: cellmodel.Fast})
	allocate(chip)
	// A chip reports a failed allocation when it is run.
	err := chip.Run(context.Background(), func(*cellmodel.PPE) {})
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s outgrow the model's %d MiB of memory; use smaller sizes, or %s",
		what, cellmodel.MaxMemory/bytesize.MiB, instead)
}

// LargerStore is the usual advice for the argument instead of [CheckProgram].
const LargerStore = "a larger spu.local_store_kib"

// CheckProgram returns an error if a [Program] did not compile, or if it does not fit m's local store together with
// bufferBytes of buffers. The routines of a program share its code and its error, so entry may be any of them. The
// arguments what and instead are as for [Overfull].
func CheckProgram(entry *asm.Routine, bufferBytes int, what string, m *machine.Machine, instead string) error {
	if err := entry.Err(); err != nil {
		return err
	}
	if len(entry.Code)+bufferBytes > cellmodel.UsableStore(m) {
		return Overfull(what, m, instead)
	}
	return nil
}

// Overfull returns the error for data that do not fit the local store. In the message, the argument what names the
// data, in the plural, and the argument instead says what to use.
func Overfull(what string, m *machine.Machine, instead string) error {
	return fmt.Errorf("%s do not fit a local store of %d KiB; use %s", what, m.SPU.LocalStoreKiB, instead)
}
