package files

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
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
// its folder must. A link that points at nothing counts as its target: once that is written, [Write] follows the link.
func SameOutput(a, b string) bool {
	if sameRegularFile(a, b) {
		return true
	}
	dirA, nameA := filepath.Split(followDangling(a))
	dirB, nameB := filepath.Split(followDangling(b))
	return nameA == nameB && sameFile(cmp.Or(dirA, "."), cmp.Or(dirB, "."))
}

// followDangling returns the missing path that a symbolic link leads to, through any further links. It returns any
// other path as it is.
func followDangling(path string) string {
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		return path
	}
	const maxLinks = 40 // Linux's limit for one path; it ends the loop if the links become a cycle meanwhile
	for range maxLinks {
		target, err := os.Readlink(path)
		if err != nil { // path is not a link
			break
		}
		if !filepath.IsAbs(target) {
			dir, _ := filepath.Split(path)
			target = dir + target // filepath.Join would change the meaning of ".." after a link
		}
		path = target
	}
	return path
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
