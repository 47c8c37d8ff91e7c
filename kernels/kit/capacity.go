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
// In the error message, contents names the things allocated, in the plural, and remedy names an alternative to smaller
// sizes.
func CheckMemory(e kernels.Experiment, contents, remedy string, allocate func(*cellmodel.Chip)) error {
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
		contents, cellmodel.MaxMemory/bytesize.MiB, remedy)
}

// LargerStore is the usual remedy to pass to [CheckProgram].
const LargerStore = "a larger spu.local_store_kib"

// CheckProgram returns an error if a [Program] did not compile, or if it does not fit m's local store together with
// bufferBytes of buffers. The routines of a program share its code and its error, so entry may be any of them. The
// arguments contents and remedy are as for [Overfull].
func CheckProgram(entry *asm.Routine, bufferBytes int, contents string, m *machine.Machine, remedy string) error {
	if err := entry.Err(); err != nil {
		return err
	}
	if len(entry.Code)+bufferBytes > cellmodel.UsableStore(m) {
		return Overfull(contents, m, remedy)
	}
	return nil
}

// Overfull returns the error for data that do not fit the local store. In the message, contents names the data, in the
// plural, and remedy says what to use.
func Overfull(contents string, m *machine.Machine, remedy string) error {
	return fmt.Errorf("%s do not fit a local store of %d KiB; use %s", contents, m.SPU.LocalStoreKiB, remedy)
}
