package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skillctl/skillctl/internal/testkit/testenv"
)

// searchArguments are the corpus's sample queries, as arguments of skills_search.
func (u *mcpUser) searchArguments() (all []string) {
	data, err := os.ReadFile(filepath.Join(testenv.CorpusFiles(u), "queries.jsonl"))
	u.check(err)
	for line := range bytes.Lines(data) {
		var sample struct {
			Query string `json:"query"`
		}
		u.check(json.Unmarshal(line, &sample))
		arguments, err := json.Marshal(sample)
		u.check(err)
		all = append(all, string(arguments))
	}
	return all
}

// BenchmarkServeSearch pings and searches in turns, so that both meet the same load.
func BenchmarkServeSearch(b *testing.B) {
	corpus := testenv.Corpus(b)
	compare := func(b *testing.B, queries []string, ping func(), search func(arguments string)) {
		var pinging, searching time.Duration
		for i := 0; b.Loop(); i++ {
			start := time.Now()
			ping()
			middle := time.Now()
			search(queries[i%len(queries)])
			pinging, searching = pinging+middle.Sub(start), searching+time.Since(middle)
		}
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(float64(pinging.Microseconds())/float64(b.N), "ping-µs")
		b.ReportMetric(float64(searching.Microseconds())/float64(b.N), "search-µs")
		b.ReportMetric(float64(searching)/float64(pinging), "ratio")
	}
	b.Run("go-sdk", func(b *testing.B) {
		u := newMCPUser(b)
		session := u.connect(u.command(binary, "serve", "--dir", corpus))
		compare(b, u.searchArguments(), func() { u.check(session.Ping(b.Context(), nil)) }, func(arguments string) { u.call(session, "skills_search", arguments) })
	})
	// This client parses nothing, so the figures are the server's alone.
	b.Run("bare-lines", func(b *testing.B) {
		u := newMCPUser(b)
		serve := u.command(binary, "serve", "--dir", corpus)
		in, err := serve.StdinPipe()
		u.check(err)
		out, err := serve.StdoutPipe()
		u.check(err)
		u.check(serve.Start())
		defer func() { _, _ = in.Close(), serve.Wait() }()
		answers, id := bufio.NewReaderSize(out, 1<<16), 0
		ask := func(method, params string) {
			id++
			fmt.Fprintf(in, `{"jsonrpc":"2.0","id":%d,"method":%q,"params":%s}`+"\n", id, method, params)
			if line, err := answers.ReadSlice('\n'); err != nil || !bytes.Contains(line, []byte(`"result":`)) || bytes.Contains(line, []byte(`"isError":true`)) {
				b.Fatalf("%s: %s, %v", method, line, err)
			}
		}
		ask("initialize", `{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"agent","version":"1"}}`)
		compare(b, u.searchArguments(), func() { ask("ping", "{}") }, func(arguments string) { ask("tools/call", `{"name":"skills_search","arguments":`+arguments+`}`) })
	})
}

// memoryMB reads one line of Linux's account of a process.
func (u *mcpUser) memoryMB(pid int, field string) float64 {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	u.check(err)
	kilobytes, err := strconv.ParseFloat(string(regexp.MustCompile(field + `:\s*(\d+)`).FindSubmatch(status)[1]), 64)
	u.check(err)
	return kilobytes * 1024 / 1e6
}

// BenchmarkServeFiftyClients has each client search and read with no pause for a minute,
// while the command line installs and removes skills. Any error fails it.
func BenchmarkServeFiftyClients(b *testing.B) {
	const clients, seconds = 50, 60
	if runtime.GOOS != "linux" {
		b.Skip("memory is read from Linux's /proc")
	}
	u := newMCPUser(b)
	u.run("catalog", "add", testenv.Corpus(b), "--as", "corpus")
	queries := u.searchArguments()
	serve, base := u.serveHTTP("--addr", "127.0.0.1:0")
	ctx, stop := context.WithCancel(b.Context())
	defer stop()
	var calls atomic.Int64
	call := func(session *mcp.ClientSession, tool, arguments string) string {
		result, err := session.CallTool(b.Context(), &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
		calls.Add(1)
		if err != nil || result.IsError {
			answer, _ := json.Marshal(result)
			b.Errorf("%s %s: %v, %s", tool, arguments, err, answer)
			stop()
			return ""
		}
		return result.Content[0].(*mcp.TextContent).Text
	}
	connect := func() *mcp.ClientSession {
		return u.connectTo(&mcp.StreamableClientTransport{Endpoint: base + "/mcp", HTTPClient: &http.Client{Transport: &http.Transport{}}})
	}
	var load sync.WaitGroup
	firstSlug := regexp.MustCompile(`\(slug: ([^;]+);`)
	for client := range clients {
		session := connect()
		load.Go(func() {
			for i := client; ctx.Err() == nil; i++ {
				found := firstSlug.FindStringSubmatch(call(session, "skills_search", queries[i%len(queries)]))
				if found != nil && !strings.HasPrefix(found[1], "passing") { // which may be gone by now
					call(session, "skills_read", fmt.Sprintf(`{"slug":%q,"section":%q}`, found[1], []string{"summary", "full"}[i%2]))
				}
			}
		})
	}
	resident := make([]float64, 0, seconds)
	var sampler sync.WaitGroup
	sampler.Go(func() {
		defer stop()
		for ticks := time.Tick(time.Second); len(resident) < seconds && ctx.Err() == nil; {
			<-ticks
			resident = append(resident, u.memoryMB(serve.Process.Pid, "VmRSS"))
		}
	})
	defer load.Wait()
	defer stop()
	installs := 0
	for session := connect(); ctx.Err() == nil; installs++ {
		name := fmt.Sprint("passing", installs)
		u.writeSkill("new/"+name, "Here for a moment", "Text.")
		u.run("install", "./new/"+name)
		call(session, "skills_refresh_index", "{}")
		call(session, "Skill", `{"name":"`+name+`"}`)
		if installs >= 10 {
			u.run("remove", "-y", fmt.Sprint("passing", installs-10))
		}
	}
	sampler.Wait()
	if b.Failed() {
		return
	}
	median := func(samples []float64) float64 { return slices.Sorted(slices.Values(samples))[len(samples)/2] }
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(calls.Load())/seconds, "calls/s")
	b.ReportMetric(float64(installs), "installs")
	b.ReportMetric(median(resident[10:20]), "MB-at-10s")
	b.ReportMetric(median(resident[30:40]), "MB-at-30s")
	b.ReportMetric(median(resident[50:]), "MB-at-50s")
	b.ReportMetric(u.memoryMB(serve.Process.Pid, "VmHWM"), "MB-peak")
}
