package kernels

import (
	"slices"
	"strings"
)

// A Name is a text such as "gemm/case=atb/spes=4", split into its kernel and its key=value parts. It is not checked
// against any kernel, so it can also represent a sweep's pattern, or a published experiment that cannot be run.
// [Kernel.ParseName] validates the parts.
type Name struct {
	Kernel string
	Parts  Parts
}

// Parts are the parts of a name that follow the kernel, in their order.
type Parts []Part

// A Part is one key=value of a name. Value is empty if the text gave none.
type Part struct {
	Key, Value string
}

// SplitName splits a name at its slashes. It converts the name to lower case, trims the spaces around keys and
// values, and drops blank parts.
func SplitName(text string) Name {
	kernel, parts, _ := strings.Cut(text, "/")
	return Name{Kernel: tidy(kernel), Parts: SplitParts(parts)}
}

// SplitParts is like [SplitName], for text that does not start with a kernel.
func SplitParts(text string) Parts {
	var parts Parts
	for part := range strings.SplitSeq(text, "/") {
		if strings.TrimSpace(part) == "" {
			continue
		}
		key, value, _ := strings.Cut(part, "=")
		parts = append(parts, Part{Key: tidy(key), Value: tidy(value)})
	}
	return parts
}

func tidy(text string) string { return strings.ToLower(strings.TrimSpace(text)) }

// With returns a copy of n with parts appended. Any earlier part that has the same key as a new part is removed.
func (n Name) With(parts ...Part) Name {
	n.Parts = slices.Clone(n.Parts)
	for _, part := range parts {
		n.Parts = slices.DeleteFunc(n.Parts, func(old Part) bool { return old.Key == part.Key })
		n.Parts = append(n.Parts, part)
	}
	return n
}

// Value returns the value of the first part that has the key, or "" if no part has it.
func (parts Parts) Value(key string) string {
	for _, part := range parts {
		if part.Key == key {
			return part.Value
		}
	}
	return ""
}

// Keys lists the parts' keys.
func (parts Parts) Keys() []string {
	var keys []string
	for _, part := range parts {
		keys = append(keys, part.Key)
	}
	return keys
}

// Strings returns the text of each part.
func (parts Parts) Strings() []string {
	var texts []string
	for _, part := range parts {
		texts = append(texts, part.String())
	}
	return texts
}

func (n Name) String() string {
	if len(n.Parts) == 0 {
		return n.Kernel
	}
	return n.Kernel + "/" + n.Parts.String()
}

func (parts Parts) String() string { return strings.Join(parts.Strings(), "/") }

// String returns "key=value", or only the key if the part has a key and no value.
func (p Part) String() string {
	if p.Key != "" && p.Value == "" {
		return p.Key
	}
	return p.Key + "=" + p.Value
}
