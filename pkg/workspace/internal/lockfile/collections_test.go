package lockfile

import (
	"strings"
	"testing"
)

func TestACollectionsUnknownKeysSurvive(t *testing.T) {
	l, err := Parse("skillctl.lock", []byte(`{"version": 2, "skills": {}, "collections": {"kit": {"Source": "acme/kit", "later": 7}}}`))
	if err != nil {
		t.Fatal(err)
	}
	data, err := l.Edit(nil, map[string]*Collection{"kit": l.Collections["kit"].LeavingOut("plan", nil)})
	if err != nil {
		t.Fatal(err)
	}
	if text := string(data); !strings.Contains(text, `"later": 7`) || strings.Count(text, "acme/kit") != 1 {
		t.Errorf("after a rewrite:\n%s", text)
	}
}
