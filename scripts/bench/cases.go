package main

import "strings"

// benchCase is one job. The others' times are given as multiples of the first contender's.
type benchCase struct {
	name       string
	contenders []contender
	// movedOn gives some of the team's repositories a new commit, once the contenders are set up.
	movedOn bool
}

// contender is a command line, whose words are split at spaces and reach no shell.
type contender struct {
	command string
	// label stands for a long command in the results.
	label string
	// setUp is run once. With none, each run gets an empty folder and home, so a cold cache.
	setUp string
	// leaves is a file that must be there after a run, since some tools exit 0 on failure.
	leaves string
	// coldCache deletes skillctl's cache before each run.
	coldCache bool
	// onlyRecords starts each run as a fresh clone would: with nothing of setUp's but the manifest and lockfile.
	onlyRecords bool
	// prints is a text that the output must hold.
	prints string
	// isEarlier marks an earlier skillctl, which may lack what a case needs.
	isEarlier bool
}

const (
	ours, theirs = " -a claude-code codex --project", " -a claude-code codex -y"
	scanpy       = ".claude/skills/scanpy/SKILL.md"
	everySkill   = ".claude/skills/*/SKILL.md"
)

// withEarlier repeats each of skillctl's commands for each of the earlier programs.
func withEarlier(contenders []contender, programs []string) (all []contender) {
	for _, current := range contenders {
		all = append(all, current)
		if !strings.HasPrefix(current.command, "skillctl ") {
			continue
		}
		for _, program := range programs {
			earlier := current
			earlier.isEarlier = true
			earlier.command = strings.Replace(current.command, "skillctl", program, 1)
			earlier.setUp = strings.Replace(current.setUp, "skillctl", program, 1)
			all = append(all, earlier)
		}
	}
	return all
}

func loopbackCases(server string) []benchCase {
	clone := func(name string) contender {
		return contender{command: "git clone -q --depth 1 " + server + "/bench/" + name + ".git clone", leaves: "clone/.git"}
	}
	// The audit runs, but must not leave any skill out.
	installAll := func(name string) string { return "skillctl install bench/" + name + " --all --allow-risky" + ours }
	after := func(setUp, command string) contender {
		return contender{command: command, setUp: setUp, leaves: everySkill}
	}
	cold := func(c contender) contender { c.coldCache = true; return c }
	with500 := func(command string) contender { return after(installAll("500"), command) }
	with5000 := func(command string) contender { return after(installAll("5000"), command) }
	growth := func(command string) benchCase {
		return benchCase{name: command + ", with 500 and 5,000 installed", contenders: []contender{with500("skillctl " + command), with5000("skillctl " + command)}}
	}
	return []benchCase{
		{name: "install 1 of 1,675, by path", contenders: []contender{
			{command: "skillctl install bench/big/skills/scanpy" + ours, leaves: scanpy},
			{command: "skills add bench/big/skills/scanpy" + theirs, leaves: scanpy},
			{command: "openskills install bench/big/skills/scanpy -y", leaves: scanpy},
			clone("big"),
		}},
		{name: "install 1 of 1,675, by name", contenders: []contender{
			{command: "skillctl install bench/big -s scanpy" + ours, leaves: scanpy},
			{command: "skills add bench/big -s scanpy" + theirs, leaves: scanpy},
			clone("big"),
		}},
		{name: "install a whole real repository", contenders: []contender{
			{command: "skillctl install bench/real --all" + ours, leaves: everySkill},
			{command: "skills add bench/real -s *" + theirs, leaves: everySkill},
			{command: "openskills install bench/real -y", leaves: everySkill},
			clone("real"),
		}},
		{name: "list with 500 installed", contenders: []contender{
			with500("skillctl list"),
			after("skills add bench/500 -s *"+theirs, "skills list"),
			after("openskills install bench/500 -y", "openskills list"),
		}},
		{name: "list with 500 installed and no cache", contenders: []contender{
			cold(with500("skillctl list")),
			after("skills add bench/500 -s *"+theirs, "skills list"),
		}},
		{name: "install --frozen with 500 installed and no cache", contenders: []contender{{command: "skillctl --version"}, cold(with500("skillctl install --frozen"))}},
		{name: "install --frozen with 500 installed", contenders: []contender{{command: "skillctl --version"}, with500("skillctl install --frozen")}},
		{name: "--version", contenders: []contender{{command: "skillctl --version"}, {command: "skills --version"}, {command: "openskills --version"}}},
		{name: "a completion with a real repository installed", contenders: []contender{after(installAll("real"), "skillctl __complete disable p"), {command: "skills --version"}}},
		{name: "a completion with 500 installed", contenders: []contender{with500("skillctl __complete disable a"), {command: "skills --version"}}},
		{name: "install 500 and 5,000", contenders: []contender{{command: installAll("500"), leaves: everySkill}, {command: installAll("5000"), leaves: everySkill}}},
		{name: "follow 300, beside --all", contenders: []contender{
			{command: installAll("300"), leaves: everySkill},
			{command: "skillctl install bench/300 --follow --allow-risky" + ours, leaves: everySkill},
		}},
		growth("list"), growth("install --frozen"), growth("verify"),
	}
}
