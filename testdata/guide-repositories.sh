# Writes stand-ins, under github/, for the public repositories that the guides install from.
# They have the real ones' names and layout, and none of their text.
set -e

# skill FOLDER FILES WEIGHT DESCRIPTION writes a skill of that many files, whose text grows with WEIGHT.
skill() {
	mkdir -p "github/$1"
	{
		printf -- '---\nname: %s\ndescription: %s.' "${1##*/}" "$4"
		for _ in $(seq "$3"); do printf ' Use it whenever the user asks for this, in whatever words they choose.'; done
		printf '\n---\nRead the request.\n\n'
		for _ in $(seq "$(($3 * 20))"); do echo 'Do the next step of the job, and look at what came of it.'; done
		printf '\nCheck the result.\n'
	} >"github/$1/SKILL.md"
	for number in $(seq "$2" | tail -n +2); do echo 'More to read.' >"github/$1/notes-$number.md"; done
}

at=anthropics/skills/skills
skill $at/docx 61 10 'Write and edit Word documents'
skill $at/pdf 12 5 'Read, merge and fill in PDF forms'
skill $at/pptx 59 9 'Build slide decks'
skill $at/xlsx 54 12 'Work with spreadsheets'
for name in algorithmic-art brand-guidelines canvas-design doc-coauthoring frontend-design internal-comms \
	mcp-builder skill-creator slack-gif-creator theme-factory web-artifacts-builder webapp-testing; do
	skill $at/$name 2 4 "All about $name"
done
mkdir github/anthropics/skills/.claude-plugin
cat >github/anthropics/skills/.claude-plugin/marketplace.json <<'END'
{"name": "anthropic-agent-skills", "plugins": [
  {"name": "document-skills", "description": "Office files and PDF", "source": "./", "strict": false,
   "skills": ["./skills/xlsx", "./skills/docx", "./skills/pptx", "./skills/pdf"]},
  {"name": "example-skills", "description": "Examples", "source": "./", "strict": false,
   "skills": ["./skills/canvas-design", "./skills/theme-factory"]}
]}
END

at=obra/superpowers/skills
skill $at/brainstorming 8 2 'Think an idea through'
for name in dispatching-parallel-agents executing-plans finishing-a-development-branch receiving-code-review \
	requesting-code-review subagent-driven-development systematic-debugging test-driven-development \
	using-git-worktrees using-superpowers verification-before-completion writing-plans writing-skills; do
	skill $at/$name 1 1 "All about $name"
done

skill vercel-labs/agent-skills/skills/vercel-react-best-practices 1 3 'Write fast React components'
skill Jeffallan/claude-skills/skills/nextjs-developer 1 6 'Routing and caching in Next.js'
for repository in supabase/agent-skills cloudflare/skills expo/skills hashicorp/agent-skills antfu/skills \
	wshobson/agents github/awesome-copilot; do
	skill "$repository/skills/${repository%/*}-basics" 1 1 'The first steps'
done

for repository in github/*/*; do
	git -C "$repository" init -q -b main
	git -C "$repository" add .
	git -C "$repository" commit -q -m 'Add the skills'
done
