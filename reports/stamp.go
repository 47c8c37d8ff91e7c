package reports

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"path"
	"slices"
)

// Each file of a report carries a stamp with a checksum of its name and contents.
// A copy or an edit no longer matches its stamp, and so belongs to the user. No
// list is kept beside the files, as git would carry some of them and not others.

// checksumBytes is how much of a SHA-256 sum a stamp keeps.
const checksumBytes = 8

// signature begins every stamp. Older reports have it without a checksum.
const signature = "Written by cellbench report."

// pngHeaderBytes is the length of a PNG file's magic number and IHDR chunk.
const pngHeaderBytes = 33

// stampFor returns a file's stamp and its place: a first line of comment, or in a
// PNG a text chunk after the header. Neither place nor length depends on the contents.
func stampFor(name string, contents []byte) (stamp []byte, offset int) {
	sum := sha256.Sum256(slices.Concat([]byte(name+"\n"), contents))
	text := fmt.Sprintf("%s Checksum: %x", signature, sum[:checksumBytes])
	if path.Ext(name) != ".png" {
		return []byte("<!-- " + text + " -->\n"), 0
	}
	return pngComment(text), pngHeaderBytes
}

// pngComment returns a PNG text chunk: its length, kind, body and CRC.
func pngComment(text string) []byte {
	const kind = "tEXt"
	body := "Comment\x00" + text
	chunk := binary.BigEndian.AppendUint32(nil, uint32(len(body)))
	chunk = append(chunk, kind+body...)
	crc := crc32.ChecksumIEEE([]byte(kind + body))
	return binary.BigEndian.AppendUint32(chunk, crc)
}

// stamped returns the contents with their stamp. The name is the file's path
// within the report's folder, with slashes.
func stamped(name string, contents []byte) []byte {
	stamp, offset := stampFor(name, contents)
	return slices.Concat(contents[:offset], stamp, contents[offset:])
}

// matchesStamp reports whether a file is just as a report wrote it under this name.
func matchesStamp(name string, file []byte) bool {
	stamp, offset := stampFor(name, nil)
	end := offset + len(stamp)
	if len(file) < end {
		return false
	}
	contents := slices.Concat(file[:offset], file[end:])
	return bytes.Equal(stamped(name, contents), file)
}

// lacksChecksum reports whether a file began as part of a report, with no way to
// tell whether it has been changed since.
func lacksChecksum(file []byte) bool {
	return bytes.HasPrefix(file, []byte("<!-- "+signature+" -->"))
}
