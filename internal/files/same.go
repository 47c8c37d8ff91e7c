package files

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
)

// Distinct returns an error if output is the same file as any of inputs, even under a different name.
func Distinct(output string, inputs ...string) error {
	for _, input := range inputs {
		if sameRegularFile(output, input) {
			return fmt.Errorf("the output %s would overwrite the input %s: name another output", output, input)
		}
	}
	return nil
}

// SameOutput reports whether the paths a and b lead to one file, even through links. The file need not exist yet, but
// its folder must.
func SameOutput(a, b string) bool {
	if sameRegularFile(a, b) {
		return true
	}
	dirA, nameA := filepath.Split(a)
	dirB, nameB := filepath.Split(b)
	return nameA == nameB && sameFile(cmp.Or(dirA, "."), cmp.Or(dirB, "."))
}

// sameRegularFile is like sameFile, but is false of a folder, a device or a pipe.
func sameRegularFile(a, b string) bool {
	info, err := os.Stat(a)
	if err != nil {
		return false
	}
	return info.Mode().IsRegular() && sameFile(a, b)
}

// sameFile reports whether the paths a and b lead to one existing file or folder.
func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	if errA != nil || errB != nil {
		return false
	}
	return os.SameFile(infoA, infoB)
}
