package codec_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"example.test/shop/codec"
)

// It needs the files of its package and of its module, at every start and in every replay.
func FuzzParse(f *testing.F) {
	add := func(path string) error {
		data, err := os.ReadFile(path)
		f.Add(data)
		return err
	}
	err := filepath.WalkDir("testdata/words", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		return add(path)
	})
	if err != nil || add("../VERSION") != nil {
		f.Fatal("its files are missing")
	}
	f.Fuzz(func(t *testing.T, data []byte) { codec.Decode(data) })
}
