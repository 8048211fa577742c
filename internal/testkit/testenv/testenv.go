// Package testenv finds the outside material that some tests need, and skips
// those tests with a reason where it is absent. .ci/run provides all of it.
package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// CorpusFiles is the folder with skills.tar.gz, the labelled queries and score.py.
func CorpusFiles(t testing.TB) string {
	t.Helper()
	return located(t, "SKILLCTL_TEST_CORPUS", "the folder of the skill corpus")
}

// Corpus unpacks the corpus of real skills into a temporary folder.
func Corpus(t testing.TB) string {
	t.Helper()
	archive, dir := filepath.Join(CorpusFiles(t), "skills.tar.gz"), t.TempDir()
	if out, err := exec.Command("tar", "-xzf", archive, "-C", dir).CombinedOutput(); err != nil {
		t.Fatalf("unpack %s: %v\n%s", archive, err, out)
	}
	return dir
}

// NodeTools is a folder with Node 22 in bin/, and the packages that
// .ci/npm-packages names in node_modules/.
func NodeTools(t testing.TB) string {
	t.Helper()
	return located(t, "SKILLCTL_TEST_NODE", "a folder with Node 22 and the npm packages of .ci/npm-packages")
}

// Agents is a folder with the programs of the five agents, and skillctl.
func Agents(t testing.TB) string {
	t.Helper()
	return located(t, "SKILLCTL_TEST_AGENTS", "a folder with the real agents, as scripts/real-agents/run does")
}

// LambdaEmulator is the program aws-lambda-rie.
func LambdaEmulator(t testing.TB) string {
	t.Helper()
	return located(t, "SKILLCTL_TEST_LAMBDA_EMULATOR", "the path of aws-lambda-rie, AWS's runtime interface emulator")
}

// Forge is a folder with the programs gitea and git-lfs in bin/.
func Forge(t testing.TB) string {
	t.Helper()
	return located(t, "SKILLCTL_TEST_FORGE", "a folder with gitea and git-lfs in bin/")
}

// SSHD is OpenSSH's server.
func SSHD(t testing.TB) string {
	t.Helper()
	return located(t, "SKILLCTL_TEST_SSHD", "the absolute path of OpenSSH's sshd")
}

func located(t testing.TB, variable, what string) string {
	t.Helper()
	path := os.Getenv(variable)
	if path == "" {
		t.Skipf("set %s to %s", variable, what)
	}
	if _, err := os.Stat(path); err != nil {
		t.Fatalf("%s: %v", variable, err)
	}
	return path
}
