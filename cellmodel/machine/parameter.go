package machine

import (
	"fmt"
	"math/bits"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/cellbench/cellbench/internal/suggest"
)

// A Parameter is one value of a machine, as users see it.
type Parameter struct {
	Key     string // as in a file or --set, such as "spu.dp_stall"
	Value   string
	Meaning string
	// Source says where the preset's value comes from. For a value that was not
	// published, it begins with "estimate:" or "fitted:".
	Source string

	index      []int  // the path to its field in a Machine, as reflect gives it
	limits     string // the lowest and the highest value, with a space between; "" unless it is a number
	powerOfTwo bool   // true if the value must be a power of two
}

// Estimated reports whether the preset's value is a hardware figure that no
// source confirms.
func (p Parameter) Estimated() bool { return strings.HasPrefix(p.Source, "estimate:") }

// schema lists the parameters, without values or sources.
var schema = fields("", nil, reflect.TypeFor[Machine]())

// fields lists the parameters in a struct type t, from its fields' tags. The struct lies at a path of field indices
// in a Machine, and its keys begin with prefix.
func fields(prefix string, path []int, t reflect.Type) (list []Parameter) {
	for field := range t.Fields() {
		key := field.Tag.Get("key")
		index := slices.Concat(path, field.Index)
		switch {
		case key == "":
			continue
		case field.Type.Kind() == reflect.Struct:
			list = append(list, fields(prefix+key+".", index, field.Type)...)
		default:
			list = append(list, Parameter{
				Key:        prefix + key,
				Meaning:    field.Tag.Get("doc"),
				index:      index,
				limits:     field.Tag.Get("range"),
				powerOfTwo: field.Tag.Get("power") == "2",
			})
		}
	}
	return list
}

// Keys lists the keys that Set takes.
func Keys() (keys []string) {
	for _, p := range schema {
		keys = append(keys, p.Key)
	}
	return keys
}

// find returns the index of a key in the schema, or -1.
func find(key string) int {
	return slices.IndexFunc(schema, func(p Parameter) bool { return p.Key == key })
}

// IsKey reports whether key is one of [Keys]. Unlike Set, it does not ignore case or surrounding spaces.
func IsKey(key string) bool { return find(key) >= 0 }

// Parameters lists the machine's values in a fixed order.
func (m *Machine) Parameters() []Parameter {
	list := make([]Parameter, len(schema))
	for i, p := range schema {
		list[i] = p.filledFrom(m)
	}
	return list
}

// filledFrom returns a parameter of the schema with its Value in m, and its Source in m's preset.
func (p Parameter) filledFrom(m *Machine) Parameter {
	p.Value = fmt.Sprint(p.field(m))
	p.Source = presets()[m.Name].sources[p.Key]
	return p
}

// field returns the parameter's field in m, which can be set.
func (p Parameter) field(m *Machine) reflect.Value {
	return reflect.ValueOf(m).Elem().FieldByIndex(p.index)
}

// Changes lists the values that differ from the machine's preset.
func (m *Machine) Changes() (changed []Parameter) {
	base := presets()[m.Name].machine
	if base == *m {
		return nil
	}
	for _, p := range schema {
		if !p.field(m).Equal(p.field(&base)) {
			changed = append(changed, p.filledFrom(m))
		}
	}
	return changed
}

// Get returns one value, or "" for an unknown key.
func (m *Machine) Get(key string) string {
	i := find(key)
	if i < 0 {
		return ""
	}
	return fmt.Sprint(schema[i].field(m))
}

// Set changes one value. It refuses an unknown key or a value out of range.
func (m *Machine) Set(key, value string) error {
	key = strings.ToLower(strings.TrimSpace(key))
	value = strings.TrimSpace(value)
	i := find(key)
	if i < 0 {
		advice := suggest.Or(key, Keys(), `"cellbench list ps3" shows them all`)
		return fmt.Errorf("no machine parameter is called %q; %s", key, advice)
	}
	return schema[i].set(m, value)
}

// set parses text as a value of the parameter, and stores it in m.
func (p Parameter) set(m *Machine, text string) error {
	field := p.field(m)
	if order, ok := field.Addr().Interface().(*SPEOrder); ok {
		// The text may come from a Go benchmark's name, where a final dash and digits would be read as GOMAXPROCS.
		// bench.EscapeLastValue therefore adds ".0" to an order that ends in that way, such as 1-0.
		places := strings.TrimSuffix(text, ".0")
		given := SPEOrder(strings.ToLower(places))
		if _, err := given.parse(); err != nil {
			return fmt.Errorf("%s is %q; %w", p.Key, text, err)
		}
		*order = given
		return nil
	}
	if field.Kind() == reflect.Bool {
		v, err := strconv.ParseBool(text)
		if err != nil {
			return fmt.Errorf("%s is %q; use true or false", p.Key, text)
		}
		field.SetBool(v)
		return nil
	}
	return p.setNumber(field, text)
}

// setNumber parses text as a number, checks it against the parameter's type and limits, and stores it in field.
func (p Parameter) setNumber(field reflect.Value, text string) error {
	// The limits come from a field's tag, which always has two numbers.
	lowestText, highestText, _ := strings.Cut(p.limits, " ")
	lowest, _ := strconv.ParseFloat(lowestText, 64)
	highest, _ := strconv.ParseFloat(highestText, 64)

	v, err := strconv.ParseFloat(text, 64)
	inRange := v >= lowest && v <= highest // false for a NaN
	isWhole := v == float64(int64(v))
	kind := "number"
	isOfKind := true
	switch {
	case p.powerOfTwo:
		kind = "power of two"
		isOfKind = isWhole && bits.OnesCount64(uint64(v)) == 1
	case field.CanInt():
		kind = "whole number"
		isOfKind = isWhole
	}
	if err != nil || !inRange || !isOfKind {
		return fmt.Errorf("%s is %q; use a %s from %s to %s", p.Key, text, kind, lowestText, highestText)
	}
	field.Set(reflect.ValueOf(v).Convert(field.Type()))
	return nil
}
