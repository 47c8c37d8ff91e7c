package arrays

import (
	"fmt"
	"path/filepath"
	"strings"
)

// CheckName refuses an output whose extension promises another format.
func CheckName(path string) error {
	if ext := filepath.Ext(path); ext != "" && !strings.EqualFold(ext, ".npy") {
		return fmt.Errorf("%s: this output is a NumPy array; end its name in .npy", path)
	}
	return nil
}
