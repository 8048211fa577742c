package workspace_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"testing/fstest"

	"github.com/skillctl/skillctl/hub"
	"github.com/skillctl/skillctl/pkg/skill"
	"github.com/skillctl/skillctl/pkg/workspace"
)

// An agent ships some skills, and keeps its user's in a workspace of its own.
func ExampleWorkspace_Seed() {
	dir, err := os.MkdirTemp("", "agent")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	shipped := filepath.Join(dir, "shipped")
	if err := os.CopyFS(shipped, fstest.MapFS{
		"tide/SKILL.md": {Data: []byte("---\nname: tide\ndescription: Look up tide tables\n---\nHigh at six.\n")},
	}); err != nil {
		panic(err)
	}

	ctx := context.Background()
	ws, err := workspace.Open(workspace.Options{Home: filepath.Join(dir, "data")})
	if err != nil {
		panic(err)
	}
	if _, err := ws.Seed(ctx, shipped); err != nil {
		panic(err)
	}
	set := skill.NewSet(ws)
	tide, err := set.View(ctx, "tide")
	if err != nil {
		panic(err)
	}
	fmt.Print(tide.Body)

	if _, err := ws.Disable(ctx, workspace.Selection{Names: []string{"tide"}}); err != nil {
		panic(err)
	}
	_, err = set.View(ctx, "tide")
	fmt.Println(err)
	// Output:
	// High at six.
	// there is no skill "tide". Use a name from <available_skills>.
}

// A workspace follows a set of skills, and an update takes what that set has gained.
func ExampleWorkspace_Collections() {
	check := func(err error) {
		if err != nil {
			panic(err)
		}
	}
	dir, err := os.MkdirTemp("", "agent")
	check(err)
	defer os.RemoveAll(dir)
	source := filepath.Join(dir, "coast")
	publish := func(name string) {
		check(os.CopyFS(source, fstest.MapFS{name + "/SKILL.md": {Data: []byte("---\nname: " + name + "\ndescription: About the sea\n---\n")}}))
	}
	publish("reef")
	publish("tide")

	ctx := context.Background()
	ws, err := workspace.Open(workspace.Options{Home: filepath.Join(dir, "data")})
	check(err)
	_, err = ws.Install(ctx, workspace.Installation{Collections: []hub.Request{{Address: source}}})
	check(err)
	_, err = ws.Remove(ctx, workspace.Selection{Names: []string{"reef"}})
	check(err)
	publish("moon")
	_, err = ws.Update(ctx, workspace.UpdateOptions{Names: []string{"coast"}})
	check(err)

	collections, err := ws.Collections()
	check(err)
	fmt.Println(collections[0].Name, "has", collections[0].Skills, "without", collections[0].Exclude)
	// Output: coast has [moon tide] without [reef]
}
