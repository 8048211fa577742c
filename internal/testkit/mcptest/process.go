package mcptest

import (
	"os"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"
)

// Eventually waits for something that another process does, and fails the test if it never happens.
func Eventually(t testing.TB, what string, happened func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !happened(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("still waiting until %s", what)
		}
	}
}

// Running reports whether the process is there, and more than an exit status waiting to be read.
func Running(t testing.TB, pid string) bool {
	state, _ := inspect(t, pid)
	return state != "" && state != "Z"
}

// Children lists the processes that parent started and has not waited for.
func Children(t testing.TB, parent int) (pids []string) {
	inspect(t, "self")
	entries, err := os.ReadDir("/proc")
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		if _, itsParent := inspect(t, entry.Name()); itsParent == strconv.Itoa(parent) {
			pids = append(pids, entry.Name())
		}
	}
	return pids
}

func inspect(t testing.TB, pid string) (state, parent string) {
	if runtime.GOOS != "linux" {
		t.Skip("processes are counted through Linux's /proc")
	}
	stat, _ := os.ReadFile("/proc/" + pid + "/stat")
	fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
	if len(fields) < 2 {
		return "", ""
	}
	return fields[0], fields[1]
}
