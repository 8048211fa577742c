package standin

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"path"
	"strings"
)

// Large stores a file on the LFS server, and gives the pointer to commit in its place.
func (g *Git) Large(content string) string {
	oid := fmt.Sprintf("%x", sha256.Sum256([]byte(content)))
	g.LargeFiles.Store(oid, content)
	return fmt.Sprintf("version https://git-lfs.github.com/spec/v1\noid sha256:%s\nsize %d\n", oid, len(content))
}

// ServeLarge answers Git LFS's batch API and its downloads, for every repository alike.
func (g *Git) ServeLarge(w http.ResponseWriter, r *http.Request) {
	if content, ok := g.LargeFiles.Load(path.Base(r.URL.Path)); ok {
		fmt.Fprint(countingWriter{w, &g.BytesSent}, content)
		return
	}
	var batch struct {
		Objects []struct {
			OID  string
			Size int64
		}
	}
	if json.NewDecoder(r.Body).Decode(&batch) != nil {
		http.NotFound(w, r)
		return
	}
	downloads := g.LargeFilesURL
	if downloads == "" {
		downloads = "http://" + r.Host + strings.TrimSuffix(r.URL.Path, "/batch")
	}
	var answers []object
	for _, wanted := range batch.Objects {
		answer := object{"oid": wanted.OID, "size": wanted.Size}
		if _, ok := g.LargeFiles.Load(wanted.OID); ok {
			answer["actions"] = object{"download": object{"href": downloads + "/" + wanted.OID}}
		} else {
			answer["error"] = object{"code": http.StatusNotFound, "message": "Object does not exist on the server"}
		}
		answers = append(answers, answer)
	}
	reply(w, http.StatusOK, object{"transfer": "basic", "objects": answers})
}
