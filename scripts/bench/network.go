package main

import (
	"encoding/pem"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/skillctl/skillctl/internal/testkit/standin"
)

// overNetwork runs the cases that a real network charges for, once for each protocol.
func (b *bench) overNetwork() error {
	// The first is too low where work was done while waiting. The second counts all work as waiting.
	fmt.Printf("Round trips are from (ms delayed − ms not delayed) ÷ %[1]s to ms delayed ÷ %[1]s.\n", b.roundTrip)
	for _, protocol := range []standin.Protocol{standin.Plain, standin.HTTP2, standin.HTTP1} {
		if err := b.overProtocol(protocol); err != nil {
			return err
		}
	}
	return nil
}

func (b *bench) overProtocol(protocol standin.Protocol) error {
	server := b.server.Start(protocol)
	defer server.Close()
	b.env = environment(b.work, server.URL)
	git := "git"
	if protocol != standin.Plain {
		certificate := filepath.Join(b.work, "certificate.pem")
		if err := os.WriteFile(certificate, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o644); err != nil {
			return err
		}
		b.env = append(b.env, "SSL_CERT_FILE="+certificate)
		git += " -c http.sslCAInfo=" + certificate // in the environment, it would make git carry skillctl's requests
	}
	var urls strings.Builder
	for _, name := range teamRepositories() {
		urls.WriteString(server.URL + "/bench/" + name + ".git\n")
	}
	list := filepath.Join(b.work, "urls")
	if err := os.WriteFile(list, []byte(urls.String()), 0o644); err != nil {
		return err
	}
	cases := networkCases(server.URL, git, list)
	for i := range cases {
		cases[i].name += ", " + string(protocol)
	}
	return b.runCases(cases)
}

// networkCases take the command that runs git, and a file with the URLs of the team's repositories.
func networkCases(server, git, urls string) []benchCase {
	installTeam := "skillctl install bench/" + strings.Join(teamRepositories(), " bench/") + " --all --allow-risky" + ours
	gitForEach := fmt.Sprintf("xargs -a %s -n 1 -P %d %s", urls, teamSize, git)
	clone := func(name string) contender {
		return contender{command: git + " clone -q --depth 1 " + server + "/bench/" + name + ".git clone", label: "git clone --depth 1", leaves: "clone/.git"}
	}
	return []benchCase{
		{name: "cold install --frozen, 60 skills from 20 repositories", contenders: []contender{
			{command: "skillctl install --frozen", setUp: installTeam, onlyRecords: true, leaves: everySkill},
			{command: gitForEach + " clone -q --depth 1", label: "git clone --depth 1, all at once", leaves: "team-0/.git"},
		}},
		{name: "outdated over the same", contenders: []contender{
			{command: "skillctl outdated", setUp: installTeam},
			{command: gitForEach + " ls-remote", label: "git ls-remote, all at once"},
		}},
		{name: "outdated after 5 of the 20 have moved on", movedOn: true, contenders: []contender{
			{command: "skillctl outdated", setUp: installTeam, prints: "1 file"},
		}},
		{name: "install 1 of 1,675, by path", contenders: []contender{{command: "skillctl install bench/big/skills/scanpy" + ours, leaves: scanpy}}},
		{name: "install 1 of 1,675, by name", contenders: []contender{{command: "skillctl install bench/big -s scanpy" + ours, leaves: scanpy}}},
		{name: "install a whole real repository", contenders: []contender{
			clone("real"),
			{command: "skillctl install bench/real --all" + ours, leaves: everySkill},
		}},
	}
}
