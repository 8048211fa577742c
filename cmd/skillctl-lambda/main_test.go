//go:build unix

package main

import (
	"bytes"
	"encoding/json"
	"io"
	"io/fs"
	"maps"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"testing/fstest"

	"github.com/aws/aws-lambda-go/events"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/testkit/mcptest"
	"github.com/skillctl/skillctl/internal/testkit/testenv"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// deployed is a package that has been through a zip file: it is at another path, with other times.
func deployed(t *testing.T) string {
	tree, built, task := t.TempDir(), t.TempDir(), t.TempDir()
	must(t, os.CopyFS(tree, fstest.MapFS{
		"sea/tide/SKILL.md":            {Data: []byte("---\nname: tide\ndescription: Tide tables\ncategory: sea\n---\nHigh at six.\n")},
		"sea/tide/references/guide.md": {Data: []byte("Wear boots.\n")},
		"sea/tide/.git/config":         {Data: []byte("private")},
		"moon/SKILL.md":                {Data: []byte("---\nname: moon\ndescription: Lunar phases\n---\nFull.\n")},
		"notes.txt":                    {Data: []byte("private")},
	}))
	count, warnings, err := writePackage(t.Context(), tree, built)
	must(t, err)
	if count != 2 || len(warnings) > 0 {
		t.Fatalf("packaged %d skills, with %q", count, warnings)
	}
	if _, _, err := writePackage(t.Context(), tree, built); !fault.Is(err, fault.Conflict) {
		t.Errorf("packaging over a package: %v", err)
	}
	must(t, os.CopyFS(task, os.DirFS(built)))
	return task
}

func contents(t *testing.T, dir string) map[string]string {
	files := map[string]string{}
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			var data []byte
			data, err = os.ReadFile(filepath.Join(dir, path))
			files[path] = string(data)
		}
		return err
	}))
	return files
}

func TestPackageHoldsOnlySkillsAndTheirIndex(t *testing.T) {
	indexed := false
	for path, content := range contents(t, deployed(t)) {
		indexed = indexed || strings.HasPrefix(path, "index/")
		if content == "private" {
			t.Errorf("%s is in the package", path)
		}
	}
	if !indexed {
		t.Error("there is no index")
	}
}

func freeAddress(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer listener.Close()
	return listener.Addr().String()
}

type invoker func(event events.LambdaFunctionURLRequest) (status int, body string)

// setModes gives each folder that mode, and each file the same without the right to run it.
func setModes(t *testing.T, dir string, mode fs.FileMode) {
	must(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		} else if entry.IsDir() {
			return os.Chmod(path, mode)
		}
		return os.Chmod(path, mode&^0o111)
	}))
}

// emulate runs the two programs in bin as Lambda does: not as root, whom no file mode stops.
func emulate(t *testing.T, bin, task string, env ...string) invoker {
	address := freeAddress(t)
	cmd := exec.Command(filepath.Join(bin, "emulator"),
		"--runtime-interface-emulator-address", address, "--runtime-api-address", freeAddress(t), filepath.Join(bin, "bootstrap"))
	cmd.Dir, cmd.Env = task, append([]string{"LAMBDA_TASK_ROOT=" + task}, env...)
	if os.Getuid() == 0 {
		const nobody = 65534
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
		must(t, os.Chmod(filepath.Dir(task), 0o755))
	}
	must(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Process.Signal(os.Interrupt) // so that it ends the function too
		_ = cmd.Wait()
	})
	mcptest.Eventually(t, "the emulator listens", func() bool {
		conn, err := net.Dial("tcp", address)
		return err == nil && conn.Close() == nil
	})
	return func(event events.LambdaFunctionURLRequest) (int, string) {
		payload, err := json.Marshal(event)
		must(t, err)
		response, err := http.Post("http://"+address+"/2015-03-31/functions/function/invocations", "application/json", bytes.NewReader(payload))
		must(t, err)
		defer response.Body.Close()
		stream, err := io.ReadAll(response.Body)
		must(t, err)
		// A streamed answer is its status and headers in JSON, eight zero bytes, and the body.
		prelude, body, streamed := bytes.Cut(stream, make([]byte, 8))
		var head struct{ StatusCode int }
		if !streamed || json.Unmarshal(prelude, &head) != nil {
			t.Fatalf("not a streamed answer: %q", stream)
		}
		return head.StatusCode, string(body)
	}
}

func toolCall(name, arguments, token string) events.LambdaFunctionURLRequest {
	event := events.LambdaFunctionURLRequest{
		RawPath: "/mcp", Body: `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"` + name + `","arguments":` + arguments + `}}`,
		Headers: map[string]string{"content-type": "application/json", "accept": "application/json, text/event-stream", "authorization": "Bearer " + token},
	}
	event.RequestContext.DomainName, event.RequestContext.HTTP.Method = "function.example", http.MethodPost
	return event
}

func TestUnderTheEmulator(t *testing.T) {
	emulator, err := os.ReadFile(testenv.LambdaEmulator(t))
	must(t, err)
	task, bin := deployed(t), t.TempDir()
	must(t, os.WriteFile(filepath.Join(bin, "emulator"), emulator, 0o755))
	if out, err := exec.Command("go", "build", "-tags", "lambda.norpc", "-ldflags=-s -w", "-o", filepath.Join(bin, "bootstrap"), ".").CombinedOutput(); err != nil {
		t.Fatalf("go build: %v\n%s", err, out)
	}
	expect := func(invoke invoker, event events.LambdaFunctionURLRequest, status int, text string) {
		t.Helper()
		if got, body := invoke(event); got != status || !strings.Contains(body, text) || strings.Contains(body, `"isError":true`) {
			t.Errorf("%s: got %d %s; want %d with %q", event.Body, got, body, status, text)
		}
	}
	shipped := contents(t, task)
	setModes(t, task, 0o555)
	t.Cleanup(func() { setModes(t, task, 0o755) })
	invoke := emulate(t, bin, task, "SKILLCTL_API_TOKEN=sesame")
	expect(invoke, toolCall("skills_search", `{"query":"tides"}`, "sesame"), http.StatusOK, "slug: tide; category: sea")
	expect(invoke, toolCall("skills_read", `{"slug":"tide","file":"references/guide.md"}`, "sesame"), http.StatusOK, "Wear boots.")
	expect(invoke, toolCall("Skill", `{"name":"moon"}`, "sesame"), http.StatusOK, "Full.")
	expect(invoke, toolCall("skills_refresh_index", `{}`, "sesame"), http.StatusOK, "New count: 2")
	expect(invoke, toolCall("skills_search", `{"query":"tides"}`, "guess"), http.StatusUnauthorized, "token")
	notification := toolCall("", "", "sesame")
	notification.Body = `{"jsonrpc":"2.0","method":"notifications/initialized"}`
	expect(invoke, notification, http.StatusAccepted, "\n")
	if !maps.Equal(contents(t, task), shipped) {
		t.Error("the package was not read-only")
	}

	// Where the function can write, an index that it built itself would show as new files.
	setModes(t, task, 0o777)
	invoke = emulate(t, bin, task, "SKILLCTL_REQUIRE_IAM=1")
	event := toolCall("skills_search", `{"query":"lunar"}`, "")
	expect(invoke, event, http.StatusForbidden, "not signed")
	event.RequestContext.Authorizer = &events.LambdaFunctionURLRequestContextAuthorizerDescription{IAM: &events.LambdaFunctionURLRequestContextAuthorizerIAMDescription{}}
	expect(invoke, event, http.StatusOK, "slug: moon")
	if got, want := slices.Sorted(maps.Keys(contents(t, task))), slices.Sorted(maps.Keys(shipped)); !slices.Equal(got, want) {
		t.Errorf("the prebuilt index was not used: the files are %q, and were %q", got, want)
	}
}
