package filelock

import (
	"context"
	"errors"
	"path/filepath"
	"testing"
)

func TestWhoWaitsForWhom(t *testing.T) {
	for _, test := range []struct{ firstShared, secondShared, waits bool }{
		{false, false, true}, {false, true, true}, {true, false, true}, {true, true, false},
	} {
		path := filepath.Join(t.TempDir(), "lock")
		first, err := Acquire(t.Context(), path, Options{Shared: test.firstShared})
		if err != nil {
			t.Fatal(err)
		}
		ctx, giveUp := context.WithCancel(t.Context())
		second, err := Acquire(ctx, path, Options{Shared: test.secondShared, Waiting: giveUp})
		giveUp()
		if errors.Is(err, context.Canceled) != test.waits {
			t.Fatalf("%+v: the second got %v", test, err)
		}
		first.Release()
		if test.waits {
			second, err = Acquire(t.Context(), path, Options{Shared: test.secondShared})
		}
		if err != nil {
			t.Fatalf("%+v: %v", test, err)
		}
		second.Release()
	}
}
