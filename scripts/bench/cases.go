package main

// benchCase is one job. The others' times are given as multiples of the first contender's.
type benchCase struct {
	name       string
	contenders []contender
}

// contender is a command line, whose words are split at spaces and reach no shell.
type contender struct {
	command string
	// setUp is run once. With none, each run gets an empty folder and home, so a cold cache.
	setUp string
	// leaves is a file that must be there after a run, since some tools exit 0 on failure.
	leaves string
	// coldCache deletes skillctl's cache before each run.
	coldCache bool
}

func cases(server string) []benchCase {
	const (
		ours, theirs = " -a claude-code codex --project", " -a claude-code codex -y"
		scanpy       = ".claude/skills/scanpy/SKILL.md"
		everySkill   = ".claude/skills/*/SKILL.md"
	)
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
		return benchCase{command + ", with 500 and 5,000 installed", []contender{with500("skillctl " + command), with5000("skillctl " + command)}}
	}
	return []benchCase{
		{"install 1 of 1,675, by path", []contender{
			{command: "skillctl install bench/big/skills/scanpy" + ours, leaves: scanpy},
			{command: "skills add bench/big/skills/scanpy" + theirs, leaves: scanpy},
			{command: "openskills install bench/big/skills/scanpy -y", leaves: scanpy},
			clone("big"),
		}},
		{"install 1 of 1,675, by name", []contender{
			{command: "skillctl install bench/big -s scanpy" + ours, leaves: scanpy},
			{command: "skills add bench/big -s scanpy" + theirs, leaves: scanpy},
			clone("big"),
		}},
		{"install a whole real repository", []contender{
			{command: "skillctl install bench/real --all" + ours, leaves: everySkill},
			{command: "skills add bench/real -s *" + theirs, leaves: everySkill},
			{command: "openskills install bench/real -y", leaves: everySkill},
			clone("real"),
		}},
		{"list with 500 installed", []contender{
			with500("skillctl list"),
			after("skills add bench/500 -s *"+theirs, "skills list"),
			after("openskills install bench/500 -y", "openskills list"),
		}},
		{"list with 500 installed and no cache", []contender{
			cold(with500("skillctl list")),
			after("skills add bench/500 -s *"+theirs, "skills list"),
		}},
		{"install --frozen with 500 installed and no cache", []contender{{command: "skillctl --version"}, cold(with500("skillctl install --frozen"))}},
		{"install --frozen with 500 installed", []contender{{command: "skillctl --version"}, with500("skillctl install --frozen")}},
		{"--version", []contender{{command: "skillctl --version"}, {command: "skills --version"}, {command: "openskills --version"}}},
		{"a completion with a real repository installed", []contender{after(installAll("real"), "skillctl __complete disable p"), {command: "skills --version"}}},
		{"a completion with 500 installed", []contender{with500("skillctl __complete disable a"), {command: "skills --version"}}},
		{"install 500 and 5,000", []contender{{command: installAll("500"), leaves: everySkill}, {command: installAll("5000"), leaves: everySkill}}},
		{"follow 300, beside --all", []contender{
			{command: installAll("300"), leaves: everySkill},
			{command: "skillctl install bench/300 --follow --allow-risky" + ours, leaves: everySkill},
		}},
		growth("list"), growth("install --frozen"), growth("verify"),
	}
}
