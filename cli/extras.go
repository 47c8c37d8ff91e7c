package cli

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/cellbench/cellbench/bench"
	"github.com/cellbench/cellbench/kernels"
)

// extraFlags are the options that the kernels declare.
type extraFlags struct {
	// Kong reads flags from a struct's fields, so this holds a struct that is
	// made at run time, with a string field for each name.
	kong.Plugins

	values map[string]*string // those fields, by the flag's name
}

// newExtraFlags has one flag for each name, which several kernels may share.
func newExtraFlags(suite bench.Suite) extraFlags {
	var extras []kernels.Extra // the first of each name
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
		text := strings.Join(help[extra.Name], " ")
		tag := fmt.Sprintf("name:%q placeholder:%q help:%q", extra.Name, extra.Placeholder, literal(text))
		fields = append(fields, reflect.StructField{
			Name: fmt.Sprint("Extra", i),
			Type: reflect.TypeFor[string](),
			Tag:  reflect.StructTag(tag),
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

// literal escapes the dollar signs of a help text, which kong would take for variables.
func literal(help string) string { return strings.ReplaceAll(help, "$", "$$") }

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
		if extra.Writes {
			paths = append(paths, *f.values[extra.Name])
		}
	}
	return paths
}
