package spool

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"testing/iotest"
	"time"
)

func noise(seed, size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{byte(seed)}).Read(data)
	return data
}

func expect(t *testing.T, content *Content, want []byte) {
	t.Helper()
	got, err := io.ReadAll(content.Open())
	if err != nil || !bytes.Equal(got, want) || content.Sum() != sha256.Sum256(want) || content.Size() != int64(len(want)) {
		t.Errorf("%d bytes came back as %d, %v", len(want), len(got), err)
	}
}

func TestContentComesBackWholeAndMemoryStaysInBudget(t *testing.T) {
	temporary := t.TempDir()
	t.Setenv("TMPDIR", temporary)
	sizes := []int{0, 1, large - 1, large, large + 1}
	for range 30 {
		sizes = append(sizes, 1<<20)
	}
	var kept []*Content
	for seed, size := range sizes {
		known, err := Keep(bytes.NewReader(noise(seed, size+9)), int64(size))
		unknown, allErr := KeepAll(bytes.NewReader(noise(seed, size)))
		if err != nil || allErr != nil {
			t.Fatal(err, allErr)
		}
		kept = append(kept, known, unknown)
	}
	runtime.GC()
	held := 0
	for i, content := range kept {
		expect(t, content, noise(i/2, sizes[i/2]))
		held += len(content.data)
	}
	if held > budget || held == 0 {
		t.Errorf("%d bytes are in memory", held)
	}
	if left, _ := os.ReadDir(temporary); len(left) > 0 {
		t.Errorf("a kill would leave %v", left)
	}
	for deadline := time.Now().Add(time.Minute); inMemory.Load() != 0; runtime.GC() {
		if time.Now().After(deadline) {
			t.Fatalf("%d bytes of the budget never came back", inMemory.Load())
		}
	}
}

func TestContentThatEndsEarlyIsRefused(t *testing.T) {
	for _, size := range []int{1, 100, large + 1} {
		if _, err := Keep(bytes.NewReader(noise(0, size-1)), int64(size)); !errors.Is(err, io.ErrUnexpectedEOF) {
			t.Errorf("%d bytes: %v", size, err)
		}
	}
}

func TestNoTemporaryFolderIsNeeded(t *testing.T) {
	t.Setenv("TMPDIR", filepath.Join(t.TempDir(), "missing"))
	current.used = fullFile
	data := noise(0, large+1)
	content, err := KeepAll(bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	expect(t, content, data)
}

type countingWriter struct {
	bytes.Buffer
	writes int
}

func (w *countingWriter) Write(data []byte) (int, error) {
	w.writes++
	return w.Buffer.Write(data)
}

func TestCopyGathersSmallReads(t *testing.T) {
	want := noise(1, 100<<10)
	var to countingWriter
	size, err := Copy(&to, iotest.OneByteReader(bytes.NewReader(want)))
	if err != nil || size != int64(len(want)) || !bytes.Equal(to.Bytes(), want) || to.writes != 2 {
		t.Errorf("copied %d of %d bytes in %d writes: %v", size, len(want), to.writes, err)
	}
}
