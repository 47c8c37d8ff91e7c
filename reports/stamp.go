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

// Each file of a report carries a stamp: a comment with a checksum of the file's name and contents. A file that has
// been renamed or edited no longer matches its stamp, so it counts as the user's and is never overwritten. A separate
// list of checksums would not work, because some of the files are kept in git and others are not.

// checksumBytes is the number of bytes of a SHA-256 sum that a stamp keeps. The checksum guards only against
// accidents, so a short one will do.
const checksumBytes = 8

// signature is the text that begins every stamp. In the files of older reports, no checksum follows it.
const signature = "Written by cellbench report."

// Every PNG file starts with a header of a fixed length: a magic number, and then a chunk of the kind IHDR.
const (
	pngMagicBytes  = 8
	pngIHDRBytes   = 4 + 4 + 13 + 4 // its length, kind, body and CRC
	pngHeaderBytes = pngMagicBytes + pngIHDRBytes
)

// stampFor returns a file's stamp, and the offset at which to insert the stamp. In a PNG file the stamp is a text
// chunk after the header. In other files it is a comment on the first line. Neither the offset nor the stamp's length
// depends on the contents.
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
	body := "Comment\x00" + text // a keyword, which a zero byte ends, and then the text
	chunk := binary.BigEndian.AppendUint32(nil, uint32(len(body)))
	chunk = append(chunk, kind+body...)
	crc := crc32.ChecksumIEEE([]byte(kind + body))
	return binary.BigEndian.AppendUint32(chunk, crc)
}

// stamped returns the contents with their stamp. name is the file's path within the report's folder, with slashes.
func stamped(name string, contents []byte) []byte {
	stamp, offset := stampFor(name, contents)
	return slices.Concat(contents[:offset], stamp, contents[offset:])
}

// matchesStamp reports whether a file is exactly as a report wrote it under this name.
func matchesStamp(name string, file []byte) bool {
	stamp, offset := stampFor(name, nil) // only for the stamp's length and place
	end := offset + len(stamp)
	if len(file) < end {
		return false
	}
	contents := slices.Concat(file[:offset], file[end:])
	return bytes.Equal(stamped(name, contents), file)
}

// lacksChecksum reports whether a file starts with an older report's stamp, which has no checksum. There is no way to
// tell whether such a file has been edited.
func lacksChecksum(file []byte) bool {
	return bytes.HasPrefix(file, []byte("<!-- "+signature+" -->"))
}
