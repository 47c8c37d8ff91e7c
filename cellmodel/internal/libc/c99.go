package libc

import (
	"bytes"
	"io"
	"os"
	"strings"

	"github.com/cellbench/cellbench/internal/boolean"
)

// c99 holds the functions of stop code 0x2100, by function number. A variadic function such as printf reaches the PPE
// as its va_list form, such as vprintf. Arguments are numbered from 0, in the order of the C declaration.
var c99 = [...]function{
	1:  {"clearerr", (*call).clearerr},
	2:  {"fclose", func(c *call) int { return c.close(c.filenoArg(0)) }},
	3:  {"feof", func(c *call) int { return boolean.OneIf(c.fileArg(0).atEnd) }},
	4:  {"ferror", func(c *call) int { return boolean.OneIf(c.fileArg(0).failed) }},
	5:  {"fflush", doNothing},
	6:  {"fgetc", (*call).fgetc},
	7:  {"fgetpos", (*call).fgetpos},
	8:  {"fgets", (*call).fgets},
	9:  {"fileno", func(c *call) int { return c.filenoArg(0) }},
	10: {"fopen", (*call).fopen},
	11: {"fputc", (*call).fputc},
	12: {"fputs", (*call).fputs},
	13: {"fread", (*call).fread},
	14: {"freopen", (*call).freopen},
	15: {"fseek", (*call).fseek},
	16: {"fsetpos", (*call).fsetpos},
	17: {"ftell", func(c *call) int { return c.tell(c.fileArg(0)) }},
	18: {"fwrite", (*call).fwrite},
	19: {"getc", (*call).fgetc},
	20: {"getchar", func(c *call) int { return c.readByte(c.descriptor(stdin)) }},
	21: {"gets", (*call).gets},
	22: {"perror", (*call).perror},
	23: {"putc", (*call).fputc},
	24: {"putchar", func(c *call) int { return c.writeByte(c.descriptor(stdout)) }},
	25: {"puts", (*call).puts},
	26: {"remove", (*call).remove},
	27: {"rename", (*call).rename},
	28: {"rewind", (*call).rewind},
	29: {"setbuf", doNothing},
	30: {"setvbuf", doNothing},
	31: {"system", nil}, // never served: it would let a program run commands on the host
	32: {"tmpfile", nil},
	33: {"tmpnam", nil},
	34: {"ungetc", (*call).ungetc},
	35: {"fprintf", func(c *call) int { return c.write(c.fileArg(0), c.formatFrom(1)) }},
	36: {"fscanf", func(c *call) int { return c.scanFrom(c.fileArg(0), 1) }},
	37: {"printf", func(c *call) int { return c.write(c.descriptor(stdout), c.formatFrom(0)) }},
	38: {"scanf", func(c *call) int { return c.scanFrom(c.descriptor(stdin), 0) }},
	39: {"snprintf", (*call).snprintf},
	40: {"sprintf", (*call).sprintf},
	41: {"sscanf", (*call).sscanf},
}

// doNothing serves the functions that have no effect in the model, such as fflush: no stream has a buffer.
func doNothing(*call) int { return 0 }

// formatFrom formats argument i with the va_list that follows it.
func (c *call) formatFrom(i int) []byte { return c.format(c.textArg(i), c.varArgs(i+1)) }

// scanFrom scans a stream, using argument i as the format and the va_list that follows it as the destinations.
func (c *call) scanFrom(s *stream, i int) int { return c.scan(s, c.textArg(i), c.varArgs(i+1)) }

// sprintf serves sprintf(buffer, format, ...).
func (c *call) sprintf() int {
	text := c.formatFrom(1)
	c.putText(c.arg(0), text)
	return len(text)
}

// snprintf serves snprintf(buffer, size, format, ...).
func (c *call) snprintf() int {
	text := c.formatFrom(2)
	size := int(c.arg(1))
	if size > 0 {
		kept := min(len(text), size-1) // the last byte is for the terminating zero
		c.putText(c.arg(0), text[:kept])
	}
	return len(text)
}

// sscanf serves sscanf(text, format, ...).
func (c *call) sscanf() int {
	input := &stream{reader: strings.NewReader(c.textArg(0))}
	return c.scanFrom(input, 1)
}

// fopen serves fopen(name, mode).
func (c *call) fopen() int {
	flags, ok := c.modeArg()
	if !ok {
		return null
	}
	return fileOf(c.open(flags))
}

// freopen serves freopen(name, mode, file).
func (c *call) freopen() int {
	descriptor := c.filenoArg(2)
	flags, ok := c.modeArg()
	if !ok {
		return null
	}
	result := c.close(descriptor)
	if result == eof {
		return null
	}
	return fileOf(c.openAs(descriptor, flags))
}

// modeArg turns the second argument, a mode such as "rb+", into the flags of os.OpenFile. If the mode is
// invalid, it sets errno and ok is false.
func (c *call) modeArg() (flags int, ok bool) {
	mode := c.textArg(1)
	access := os.O_WRONLY
	switch {
	case strings.HasPrefix(mode, "r"):
		access = os.O_RDONLY
	case strings.HasPrefix(mode, "w"):
		flags = os.O_CREATE | os.O_TRUNC
	case strings.HasPrefix(mode, "a"):
		flags = os.O_CREATE | os.O_APPEND
	default:
		c.errno = invalid
		return 0, false
	}
	if strings.Contains(mode, "+") {
		access = os.O_RDWR
	}
	if strings.Contains(mode, "x") {
		flags |= os.O_EXCL
	}
	return access | flags, true
}

// fread serves fread(buffer, size, count, file).
func (c *call) fread() int {
	size, count := c.arg(1), c.arg(2)
	total := uint64(size) * uint64(count)
	bytesRead := c.readInto(c.fileArg(3), c.arg(0), total)
	if size == 0 {
		return 0
	}
	return bytesRead / int(size)
}

// fwrite serves fwrite(buffer, size, count, file).
func (c *call) fwrite() int {
	size, count := c.arg(1), c.arg(2)
	total := uint64(size) * uint64(count)
	data := c.bytes(c.arg(0), total)
	written := c.write(c.fileArg(3), data)
	if written == eof || written == 0 {
		return 0
	}
	return int(count)
}

// fgetc serves fgetc(file).
func (c *call) fgetc() int { return c.readByte(c.fileArg(0)) }

// fputc serves fputc(character, file).
func (c *call) fputc() int { return c.writeByte(c.fileArg(1)) }

// fputs serves fputs(text, file).
func (c *call) fputs() int { return c.write(c.fileArg(1), []byte(c.textArg(0))) }

// puts serves puts(text).
func (c *call) puts() int { return c.write(c.descriptor(stdout), []byte(c.textArg(0)+"\n")) }

// writeByte writes the call's first argument to a stream as one byte. It returns that byte, or eof.
func (c *call) writeByte(s *stream) int {
	b := byte(c.arg(0))
	written := c.write(s, []byte{b})
	if written == eof {
		return eof
	}
	return int(b)
}

// ungetc serves ungetc(character, file).
func (c *call) ungetc() int {
	s := c.fileArg(1)
	if c.intArg(0) == eof || s.reader == nil {
		return eof
	}
	b := byte(c.arg(0))
	s.unread(b)
	return int(b)
}

// fgets serves fgets(buffer, size, file).
func (c *call) fgets() int {
	buffer, size := c.arg(0), c.intArg(1)
	room := size - 1               // the last byte is for the terminating zero
	room = min(room, len(c.store)) // no buffer can be larger than the local store
	line := c.readLine(c.fileArg(2), room)
	if len(line) == 0 && room != 0 { // with room for only the zero, an empty string is a success
		return null
	}
	c.putText(buffer, line)
	return int(buffer)
}

// gets serves gets(buffer).
func (c *call) gets() int {
	buffer := c.arg(0)
	line := c.readLine(c.descriptor(stdin), len(c.store))
	if len(line) == 0 {
		return null
	}
	c.putText(buffer, bytes.TrimSuffix(line, []byte("\n")))
	return int(buffer)
}

// perror serves perror(prefix). The SPU's library passes the program's errno as a second argument.
func (c *call) perror() int {
	text := errno(c.arg(1)).String() + "\n"
	if c.arg(0) != null && c.textArg(0) != "" {
		text = c.textArg(0) + ": " + text
	}
	return c.write(c.descriptor(stderr), []byte(text))
}

// fgetpos serves fgetpos(file, &position).
func (c *call) fgetpos() int {
	position := c.tell(c.fileArg(0))
	if position == eof {
		return eof
	}
	c.putWords(c.arg(1), uint32(position))
	return 0
}

// fseek serves fseek(file, offset, whence).
func (c *call) fseek() int {
	offset, whence := c.intArg(1), c.intArg(2)
	return c.moveTo(c.fileArg(0), offset, whence)
}

// fsetpos serves fsetpos(file, &position).
func (c *call) fsetpos() int {
	offset := int(c.word(c.arg(1)))
	return c.moveTo(c.fileArg(0), offset, io.SeekStart)
}

// moveTo is like seek, but returns 0 in place of the new position.
func (c *call) moveTo(s *stream, offset, whence int) int {
	position := c.seek(s, offset, whence)
	if position == eof {
		return eof
	}
	return 0
}

// rewind serves rewind(file).
func (c *call) rewind() int {
	c.seek(c.fileArg(0), 0, io.SeekStart) // rewind reports a failure only through errno
	return c.clearerr()
}

// clearerr serves clearerr(file).
func (c *call) clearerr() int {
	s := c.fileArg(0)
	s.atEnd = false
	s.failed = false
	return 0
}
