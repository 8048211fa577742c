#!/usr/bin/env bash
# Prints the search figures of docs/ranking.md and docs/performance.md: relevance, then speed on the corpus and
# on ten copies of it, beside score.py --baseline. scripts/bench has grep, and a catalog of 100,000 skills.
# Needs SKILLCTL_TEST_CORPUS, hyperfine, GNU time and Python 3.10.
set -euo pipefail
cd "$(dirname "$0")/.."
files=${SKILLCTL_TEST_CORPUS:?name the folder with skills.tar.gz, the queries and score.py}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
skillctl=$work/skillctl
CGO_ENABLED=0 go build -ldflags='-s -w' -o "$skillctl" ./cmd/skillctl
go test -c -o "$work/registry.test" ./registry
export HOME=$work/home SKILLCTL_HOME=$work/home/.skillctl SKILLCTL_OFFLINE=1
mkdir -p "$HOME" "$work/1x" "$work/10x"
cd "$work"
tar -xzf "$files/skills.tar.gz" -C 1x
for copy in 0 1 2 3 4 5 6 7 8 9; do cp -R 1x "10x/$copy"; done

# measure LABEL RUNS COMMAND [HYPERFINE-FLAG…] prints the median, the best and the mean CPU time.
measure() {
  hyperfine --shell=none --style=none --output=pipe --warmup 1 --runs "$2" --export-json times.json "${@:4}" "$3" 2>/dev/null
  python3 -c 'import json, sys; r = json.load(open("times.json"))["results"][0]
print("%-46s%9.1f ms  (best %.1f, CPU %.1f)" % (sys.argv[1], 1000 * r["median"], 1000 * r["min"], 1000 * (r["user"] + r["system"])))' "$1"
}

echo "$(nproc) cores;$(uptime | sed 's/.*load/ load/')"
for set in queries tasks; do
  python3 "$files/score.py" "$files/$set.jsonl" 1x --run "$skillctl search --json --dir 1x -- {query}"
done

measure 'score.py --baseline' 5 "python3 $files/score.py $files/queries.jsonl 1x --baseline"
for size in 1x 10x; do
  export SKILLCTL_HOME=$work/home/$size
  echo "== $size: $(find $size -iname skill.md | wc -l) files"
  measure 'index from nothing (catalog add)' 3 "$skillctl catalog add $size" --prepare "rm -rf $SKILLCTL_HOME"
  rm -rf "$SKILLCTL_HOME"
  env time -f '%M' -o memory "$skillctl" catalog add $size >/dev/null 2>&1
  printf '%-46s%9d MB, index %d MB\n' '  its peak memory' $(($(cat memory) / 1024)) "$(du -sm "$SKILLCTL_HOME/cache" | cut -f1)"
  measure 'search --local react native' 60 "$skillctl search --local react native"
  measure 'search --dir react native' 30 "$skillctl search --dir $size react native"
  edited=$(find $size -name SKILL.md -print -quit)
  measure 'search --dir after one edit' 10 "$skillctl search --dir $size react native" --prepare "sh -c 'echo more >> $edited'"
done

echo '== warm queries in process'
./registry.test -test.run '^$' -test.bench WarmQuery | awk '/^Benchmark/ { printf "%-46s%9.2f ms\n", $1, $3 / 1e6 }'
