package compile

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// maxCached is how many graphs are kept.
const maxCached = 100

// cache is a folder of compiled graphs. A fault in it costs only a compilation, so it reports none.
type cache struct{ dir string }

func (c cache) get(key string) []byte {
	if c.dir == "" {
		return nil
	}
	file := filepath.Join(c.dir, key+".json")
	text, _ := os.ReadFile(file)
	_ = os.Chtimes(file, time.Time{}, time.Now())
	return text
}

func (c cache) put(key string, text []byte) {
	if c.dir == "" || os.MkdirAll(c.dir, 0o700) != nil {
		return
	}
	file, err := os.CreateTemp(c.dir, "*.tmp")
	if err != nil {
		return
	}
	_, err = file.Write(text)
	if errors.Join(err, file.Close()) == nil {
		_ = os.Rename(file.Name(), filepath.Join(c.dir, key+".json"))
	}
	c.trim()
}

// trim removes the files that were used longest ago.
func (c cache) trim() {
	entries, _ := os.ReadDir(c.dir)
	var files []os.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b os.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, file := range files[min(len(files), maxCached):] {
		_ = os.Remove(filepath.Join(c.dir, file.Name()))
	}
}
