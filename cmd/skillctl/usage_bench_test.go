//go:build linux

package main

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// conversation is about 5 MB of Claude Code's records, of which the text is this repository's code, and a tenth is a picture.
func (u *mcpUser) conversation() string {
	var out strings.Builder
	picture := make([]byte, 400_000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(picture)
	const record = `{"type":"user","timestamp":"2026-01-02T03:04:05.678Z","message":{"content":[{"type":"tool_result","content":%s}]}}` + "\n"
	fmt.Fprintf(&out, record, `"`+base64.StdEncoding.EncodeToString(picture)+`"`)
	for out.Len() < 5<<20 {
		u.check(filepath.WalkDir(filepath.Join("..", "..", "internal"), func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() || out.Len() >= 5<<20 {
				return err
			}
			code, err := os.ReadFile(path)
			quoted, _ := json.Marshal(string(code))
			fmt.Fprintf(&out, record, strings.NewReplacer(`\u003c`, "<", `\u003e`, ">").Replace(string(quoted)))
			return err
		}))
		out.WriteString(`{"type":"assistant","timestamp":"2026-01-02T03:04:05.678Z","message":{"content":[{"type":"tool_use","name":"Skill","input":{"skill":"tide"}}]}}` + "\n")
	}
	return out.String()
}

// BenchmarkUsage reads a gigabyte of records from the page cache, in turns with grep.
func BenchmarkUsage(b *testing.B) {
	u := newMCPUser(b)
	u.writeSkill(".claude/skills/tide", "Tide tables", "High at six.")
	conversation := u.conversation()
	for i := range 1<<30/len(conversation) + 1 {
		u.write(fmt.Sprintf(".claude/projects/p/%d.jsonl", i), conversation)
	}
	totals := map[string]float64{}
	measure := func(name string, cmd *exec.Cmd) {
		started := time.Now()
		_, err := cmd.Output()
		u.check(err)
		totals[name+"-ms"] += float64(time.Since(started).Milliseconds())
		totals[name+"-cpu-ms"] += float64((cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Milliseconds())
		// This is an upper bound: Linux counts what this process held when it started the other.
		if usage, ok := cmd.ProcessState.SysUsage().(*syscall.Rusage); ok && name == "first" {
			totals["first-MB"] += float64(usage.Maxrss) / 1024
		}
	}
	for b.Loop() {
		u.check(os.RemoveAll(filepath.Join(u.home, ".skillctl", "cache")))
		measure("grep", u.command("grep", "-rc", `"name":"Skill"`, ".claude/projects"))
		measure("first", u.command(binary, "usage"))
		measure("second", u.command(binary, "usage"))
	}
	for unit, total := range totals {
		b.ReportMetric(total/float64(b.N), unit)
	}
}
