package hub_test

import (
	"fmt"
	"io"
	"runtime"
	"strings"
	"testing"

	"github.com/skillctl/skillctl/hub"
	"github.com/skillctl/skillctl/internal/testkit/standin"
	"github.com/skillctl/skillctl/pkg/skill"
)

func TestFilesOutliveTheClientWithAndWithoutStreaming(t *testing.T) {
	t.Parallel()
	w := newWorld(t, &standin.Git{})
	files := map[string]string{"SKILL.md": skillText("kit"), "empty": "", "large.bin": noise(1, 3<<20)}
	w.commit(files)
	write(t, w.root+"/hubs/clawhub/ana/kit/1.0.0", files)
	var packed skill.Files
	for path, text := range files {
		packed = append(packed, skill.File{Path: path, Data: []byte(text)})
	}
	w.write(map[string]string{"site/kit.zip": string(standin.Zip(packed))})
	for _, address := range []string{"ana/kit", "file://" + w.repo, w.repo, "clawhub:ana/kit", w.site + "/kit.zip", w.root + "/site/kit.zip"} {
		for _, w.options.Stream = range []bool{false, true} {
			what := fmt.Sprint(address, " with Stream ", w.options.Stream)
			client := hub.New(w.options)
			b := must(client.Fetch(t.Context(), hub.Request{Address: address}))[0]
			equal(t, "closing", client.Close(), nil)
			runtime.GC()
			equal(t, what, b.Files.Digest(), packed.Digest())
			for _, file := range b.Files {
				equal(t, what+": reading "+file.Path, string(must(io.ReadAll(file.Open()))) == files[file.Path], true)
				if !w.options.Stream {
					equal(t, what+": Data of "+file.Path, string(file.Data) == files[file.Path], true)
				}
			}
			equal(t, what+": has a Body", strings.HasPrefix(b.Skill.Body, "Body."), !w.options.Stream)
		}
	}
}
