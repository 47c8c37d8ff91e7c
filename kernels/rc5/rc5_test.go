package rc5

import (
	"bytes"
	"encoding/hex"
	"testing"

	"pgregory.net/rapid"

	"github.com/cellbench/cellbench/internal/testenv"
)

func TestPublishedVectors(t *testing.T) {
	for _, v := range []struct {
		rounds             int
		key, plain, cipher string
	}{
		// Rivest, "The RC5 Encryption Algorithm" (1994).
		{12, "00000000000000000000000000000000", "0000000000000000", "21a5dbee154b8f6d"},
		{12, "915f4619be41b2516355a50110a9ce91", "21a5dbee154b8f6d", "f7c013ac5b2b8952"},
		{12, "783348e75aeb0f2fd7b169bb8dc16787", "f7c013ac5b2b8952", "2f42b3b70369fc92"},
		{12, "dc49db1375a5584f6485b413b5f12baf", "2f42b3b70369fc92", "65c178b284d197cc"},
		{12, "5269f149d41ba0152497574d7f153125", "65c178b284d197cc", "eb44e415da319824"},
		// RFC 2040, section 9.3: single blocks whose initial vector is zero.
		{0, "00", "0000000000000000", "7a7bba4d79111d1e"},
		{2, "00", "0000000000000000", "dca2694bf40e0788"},
		{8, "0102030405", "ffffffffffffffff", "7875dbf6738c6478"},
		// Krovetz, "Test Vectors for RC6 and RC5" (2018).
		{20, "000102030405060708090a0b0c0d0e0f", "0001020304050607", "2a0edc0e9431ff73"},
	} {
		key, _ := hex.DecodeString(v.key)
		block, _ := hex.DecodeString(v.plain)
		schedule, err := Expand(key, v.rounds)
		if err != nil {
			t.Fatal(err)
		}
		Encrypt(schedule, block)
		got := hex.EncodeToString(block)
		if got != v.cipher {
			t.Errorf("%+v encrypts to %s", v, got)
		}
		Decrypt(schedule, block)
		got = hex.EncodeToString(block)
		if got != v.plain {
			t.Errorf("%+v decrypts to %s", v, got)
		}
	}
}

func TestDecryptUndoesEncrypt(t *testing.T) {
	testenv.Check(t, func(t *rapid.T) {
		key := rapid.SliceOfN(rapid.Byte(), 0, MaxKey).Draw(t, "key")
		schedule, err := Expand(key, rapid.IntRange(0, MaxRounds).Draw(t, "rounds"))
		if err != nil {
			t.Fatal(err)
		}
		plain := rapid.SliceOfN(rapid.Byte(), 3*BlockSize, 3*BlockSize).Draw(t, "data")
		data := bytes.Clone(plain)
		Encrypt(schedule, data)
		Decrypt(schedule, data)
		if !bytes.Equal(data, plain) {
			t.Fatalf("%x comes back as %x", plain, data)
		}
	})
}

func TestExpandRefusesWhatIsBeyondTheLimits(t *testing.T) {
	for _, c := range []struct{ keyBytes, rounds int }{{MaxKey + 1, 12}, {16, MaxRounds + 1}, {16, -1}} {
		if _, err := Expand(make([]byte, c.keyBytes), c.rounds); err == nil {
			t.Errorf("%+v is accepted", c)
		}
	}
}
