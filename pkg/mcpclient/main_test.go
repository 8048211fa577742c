package mcpclient

import (
	"encoding/json"
	"os"
	"testing"

	"go.uber.org/goleak"

	"github.com/skillctl/skillctl/internal/testkit/mcptest"
)

func TestMain(m *testing.M) {
	mcptest.ServeIfAsked()
	goleak.VerifyTestMain(m)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func standIn(mode string) Config {
	return Config{Enabled: true, Command: must(os.Executable()), Env: map[string]string{mcptest.Mode: mode}}
}

func textOf(result *Result) string {
	var block struct{ Text string }
	return must(&block, json.Unmarshal(result.Content[0], &block)).Text
}

func variables(values map[string]string) func(string) string {
	return func(name string) string { return values[name] }
}
