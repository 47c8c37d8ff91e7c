package cli

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/cellbench/cellbench/bench"
	"github.com/cellbench/cellbench/kernels"
)

// extraFlags are the flags of the run command that individual kernels declare in [kernels.Kernel.Extras].
type extraFlags struct {
	// Kong, the command-line parser, finds flags in the fields of structs. Plugins therefore holds one struct that is
	// built by reflection, with a string field for each flag.
	kong.Plugins

	values map[string]*string // points to the field of each flag, by the flag's name
}

// newExtraFlags returns a flag for each extra that the suite's kernels declare. Extras with the same name share one
// flag, whose help has a sentence for each kernel.
func newExtraFlags(suite bench.Suite) extraFlags {
	var extras []kernels.Extra // the first extra with each name
	help := map[string][]string{}
	for _, entry := range suite {
		for _, extra := range entry.Kernel.Extras {
			if help[extra.Name] == nil {
				extras = append(extras, extra)
			}
			sentence := fmt.Sprintf("%s: %s.", entry.Kernel.Name, extra.Help)
			help[extra.Name] = append(help[extra.Name], sentence)
		}
	}

	var fields []reflect.StructField
	for i, extra := range extras {
		fields = append(fields, reflect.StructField{
			Name: fmt.Sprint("Extra", i),
			Type: reflect.TypeFor[string](),
			Tag:  flagTag(extra, strings.Join(help[extra.Name], " ")),
		})
	}
	holder := reflect.New(reflect.StructOf(fields))

	f := extraFlags{Plugins: kong.Plugins{holder.Interface()}, values: map[string]*string{}}
	for i, extra := range extras {
		field := holder.Elem().Field(i)
		f.values[extra.Name] = field.Addr().Interface().(*string)
	}
	return f
}

// flagTag returns the struct tag that declares extra to kong, as a flag with the given help.
func flagTag(extra kernels.Extra, help string) reflect.StructTag {
	help = strings.ReplaceAll(help, "$", "$$") // kong would take a single dollar sign for a variable
	return reflect.StructTag(fmt.Sprintf("name:%q placeholder:%q help:%q", extra.Name, extra.Placeholder, help))
}

// given returns the values of the flags that were set.
func (f extraFlags) given() map[string]string {
	given := map[string]string{}
	for name, value := range f.values {
		if *value != "" {
			given[name] = *value
		}
	}
	return given
}

// outputs lists the files that the flags ask a kernel to write.
func (f extraFlags) outputs(k *kernels.Kernel) []string {
	var paths []string
	for _, extra := range k.Extras {
		path := *f.values[extra.Name]
		if extra.Writes && path != "" {
			paths = append(paths, path)
		}
	}
	return paths
}
