package gzip_test

import (
	"bytes"
	"compress/flate"
	standard "compress/gzip"
	"encoding/binary"
	"hash/crc32"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/cellbench/cellbench/kernels/gzip"
	"github.com/cellbench/cellbench/kernels/gzip/internal/samples"
)

var usual = gzip.Options{Level: 6, Block: gzip.MinBlock}

const bareHeader = "\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\xff"

func decompress(file []byte, limit int) ([]byte, error) {
	f, err := gzip.Open(file, limit)
	if err != nil {
		return nil, err
	}
	out := make([]byte, f.Bytes)
	f.Decompress(out, 2)
	return out, nil
}

func checkDecompresses(t *testing.T, what string, file, want []byte) {
	t.Helper()
	got, err := decompress(file, len(want))
	if err != nil || !bytes.Equal(got, want) {
		t.Errorf("%s: got %d bytes and %v, want the %d that were compressed", what, len(got), err, len(want))
	}
}

func TestBothReadersReadWhatWeWrite(t *testing.T) {
	data := samples.Mixture(120_000, 1)
	for i, size := range []int{0, 1, 3, 4, 5, 300, 16383, 16384, 16385, 16387, 32768, gzip.MinBlock, len(data)} {
		want := data[:size]
		file := gzip.Compress(want, gzip.Options{Level: 1 + i%9, Block: gzip.MinBlock}, 2)
		checkDecompresses(t, "our file", file, want)
		r, err := standard.NewReader(bytes.NewReader(file))
		if err != nil {
			t.Fatal(err)
		}
		got, err := io.ReadAll(r)
		if err != nil || !bytes.Equal(got, want) {
			t.Errorf("compress/gzip reads %d of %d bytes: %v", len(got), size, err)
		}
	}
}

func TestSizes(t *testing.T) {
	text := gzip.Text(60_000, 1)
	previous := len(text) / 2
	for _, level := range []int{1, 3, 6, 9} {
		size := len(gzip.Compress(text, gzip.Options{Level: level, Block: gzip.MinBlock}, 1))
		if size >= previous {
			t.Errorf("level %d gives %d bytes, and less effort %d", level, size, previous)
		}
		previous = size
	}
	noise := samples.Noise(gzip.MinBlock, 1)
	size := len(gzip.Compress(noise, usual, 1))
	if size > len(noise)+len(noise)/1000 {
		t.Errorf("%d bytes of noise grow to %d", len(noise), size)
	}
	if !bytes.HasPrefix(text, gzip.Text(1000, 1)) || bytes.HasPrefix(text, gzip.Text(1000, 2)) {
		t.Error("a text must start with a shorter one of its own seed, and of no other")
	}
}

func TestIndexIsOnlyAdvice(t *testing.T) {
	const firstSize = 18 // its place in the header
	want := gzip.Text(2*gzip.MinBlock+1, 1)
	file := gzip.Compress(want, gzip.Options{Level: 1, Block: gzip.MinBlock}, 2)
	for _, wantBlocks := range []int{3, 1} {
		f, err := gzip.Open(file, len(want))
		if err != nil {
			t.Fatal(err)
		}
		if len(f.Members[0]) != wantBlocks {
			t.Errorf("got %d blocks, want %d", len(f.Members[0]), wantBlocks)
		}
		checkDecompresses(t, "an indexed file", file, want)
		file[firstSize] ^= 1
	}
}

// withHeaderChecksum takes our file of one block, and replaces its header by one that has a checksum.
func withHeaderChecksum(file []byte) []byte {
	header := []byte("\x1f\x8b\x08\x02\x00\x00\x00\x00\x00\xff")
	header = binary.LittleEndian.AppendUint16(header, uint16(crc32.ChecksumIEEE(header)))
	return append(header, file[gzip.Overhead(1)-gzip.TrailerBytes:]...)
}

func TestReadsOtherWriters(t *testing.T) {
	file, want := samples.Foreign()
	checkDecompresses(t, "several members", file, want)
	checkDecompresses(t, "zeros at the end", append(file, 0, 0, 0), want)

	checked := withHeaderChecksum(gzip.Compress(nil, usual, 1))
	checkDecompresses(t, "a header with a checksum", checked, nil)
	checked[4]++
	if _, err := gzip.Open(checked, 0); err == nil {
		t.Error("a header with the wrong checksum was read")
	}
}

func TestRefusals(t *testing.T) {
	text := gzip.Text(600, 1)
	file := gzip.Compress(text, usual, 1)
	flipped := func(at int) string {
		damaged := slices.Clone(file)
		damaged[at] ^= 0x80
		return string(damaged)
	}
	const padding = "\x00\x00\x00\x00\x00\x00\x00\x00"
	for _, c := range []struct{ file, want string }{
		{"\x8b", "not a gzip file"},
		{"\x1f\x00", "not a gzip file"},
		{"plain text", "not a gzip file"},
		{flipped(3), "unknown method or flag"},
		{flipped(len(file) - 8), "checksum"},
		{flipped(len(file) - 1), "length"},
		{string(file) + "more", "not gzip data"},
		{string(file) + string(file), "past the limit of 600 bytes"},
		{bareHeader + "\x07" + padding, "unknown type"},
		{bareHeader + "\x01\x01\x00\x00\x00" + padding, "two lengths differ"},
		{bareHeader + "\xfd\xff" + padding, "make no code"},
		{bareHeader + "\x1b\x03" + padding, "stands for nothing"},
		{bareHeader + "\x03\x02" + padding, "starts before"},
	} {
		_, err := gzip.Open([]byte(c.file), len(text))
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

// Each member is tried alone, and after another. A cut between two members leaves a good file.
func TestEveryPrefixIsCutShort(t *testing.T) {
	const limit = 1 << 20
	text := gzip.Text(600, 1)
	empty := gzip.Compress(nil, usual, 1)
	members := map[string][]byte{
		"empty":           empty,
		"stored":          gzip.Compress(samples.Noise(100, 1), usual, 1),
		"fixed":           gzip.Compress([]byte("one, two, one, two"), usual, 1),
		"dynamic":         gzip.Compress(text, usual, 1),
		"two blocks":      gzip.Compress(make([]byte, gzip.MinBlock+1), usual, 1),
		"header checksum": withHeaderChecksum(empty),
		"foreign":         samples.Member(text, standard.BestCompression),
		"foreign, stored": samples.Member(text, standard.NoCompression),
		"no matches":      samples.Member(text, standard.HuffmanOnly),
	}
	for name, member := range members {
		for _, before := range [][]byte{nil, empty} {
			file := slices.Concat(before, member)
			for n := range len(file) + 1 {
				_, err := gzip.Open(file[:n], limit)
				whole := n == len(file) || (n > 0 && n == len(before))
				switch {
				case whole && err != nil:
					t.Errorf("%s after %d bytes: whole members give %v", name, len(before), err)
				case !whole && (err == nil || !strings.Contains(err.Error(), "cut short")):
					t.Errorf("%s after %d bytes: %d of %d bytes give %v", name, len(before), n, len(file), err)
				}
			}
		}
	}
}

// One byte of a stream shows damage only if it gives a block the reserved type, which no good file does.
func TestOneByteAfterTheHeader(t *testing.T) {
	const reservedType = 0b110
	for first := range 256 {
		want := "cut short"
		if first&reservedType == reservedType {
			want = "unknown type"
		}
		_, err := gzip.Open(append([]byte(bareHeader), byte(first)), 1<<20)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("the byte %#x gives %v, want %q", first, err, want)
		}
	}
}

// checkInflater holds our verdict on a deflate stream, and its data, to those of compress/flate.
func checkInflater(t *testing.T, stream []byte) {
	const limit = 1 << 20
	rest := bytes.NewReader(stream)
	want, refusal := io.ReadAll(io.LimitReader(flate.NewReader(rest), limit+1))
	if refusal == nil && len(want) <= limit {
		stream = stream[:len(stream)-rest.Len()]
	}
	file := append([]byte(bareHeader), stream...)
	file = binary.LittleEndian.AppendUint32(file, crc32.ChecksumIEEE(want))
	file = binary.LittleEndian.AppendUint32(file, uint32(len(want)))
	if refusal == nil && len(want) <= limit {
		checkDecompresses(t, "a stream that compress/flate reads", file, want)
		return
	}
	// Only a stream that was cut can be made whole by the trailer.
	_, err := decompress(file, limit)
	if err == nil && refusal != io.ErrUnexpectedEOF {
		t.Errorf("we read %x, and compress/flate says %v", stream, refusal)
	}
}

func seedStreams() (streams [][]byte) {
	for _, size := range []int{0, 40, 900} {
		for _, data := range [][]byte{gzip.Text(size, 1), samples.Mixture(size, 2), samples.Noise(size, 3)} {
			file := gzip.Compress(data, usual, 1)
			streams = append(streams, file[gzip.Overhead(1)-8:len(file)-8])
		}
	}
	return streams
}

func TestDamagedStreams(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, stream := range seedStreams() {
		for range 100 {
			damaged := slices.Clone(stream)
			damaged[random.IntN(min(len(damaged), 80))] ^= 1 << random.IntN(8)
			checkInflater(t, damaged)
		}
	}
}

func FuzzInflate(f *testing.F) {
	for _, stream := range seedStreams() {
		f.Add(stream)
	}
	f.Fuzz(checkInflater)
}

// FuzzOpen checks that any file that opens has the data that its blocks' checksums say.
func FuzzOpen(f *testing.F) {
	f.Add(gzip.Compress([]byte("one, two, one, two"), usual, 1))
	f.Add(samples.Member([]byte("three"), standard.BestSpeed))
	f.Fuzz(func(t *testing.T, data []byte) {
		file, err := gzip.Open(data, 1<<20)
		if err != nil {
			return
		}
		out := make([]byte, file.Bytes)
		file.Decompress(out, 1)
		for _, b := range slices.Concat(file.Members...) {
			if crc32.ChecksumIEEE(out[b.Offset:][:b.Bytes]) != b.CRC {
				t.Errorf("block %+v has other data", b)
			}
		}
	})
}
