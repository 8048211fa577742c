package audit

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// mark stands in a statement for a value that a flow follows, so that the patterns
// of sinks can say where it must be. The splitter lets no control character through.
const mark = "\x01"

const (
	// reach is how many statements a name is followed for. Minified code reuses
	// its one-letter names at once, so they get shortReach in such code.
	reach      = 300
	shortReach = 4
	maxHops    = 7
	maxPasses  = 3
)

// A flow is harm in two steps: a value arises at a source and comes to a sink,
// directly or through variables, functions and files.
type flow struct {
	sources, sinks []*pattern
	// harmless is taken out of a statement before it is judged.
	harmless []*pattern
	// excused, if set, reports whether it is fine for this source to go to these hosts.
	excused func(hosts []string, source string) bool
}

// origin is where a followed value arose.
type origin struct {
	statement int32
	source    string
	hops      int
	until     int32
	// inFile marks the name of a file that holds the value.
	inFile bool
}

// tracker follows one flow through one document.
type tracker struct {
	*document
	flow
	carriers map[string]origin
	// until is the last statement that any carrier reaches.
	until int32
	// called has the heads of the functions that are handed the value.
	called    map[int32]origin
	functions map[string]int32
}

func (f flow) detect(d *document) (seen []sighting) {
	sources := d.candidates(f.sources)
	if len(sources) == 0 {
		return nil
	}
	sinks := d.candidates(f.sinks)
	if len(sinks) == 0 {
		return nil
	}
	t := tracker{document: d, flow: f, called: map[int32]origin{}}
	// A function may stand above the call that hands it the value, which takes another pass.
	for range maxPasses {
		known := len(t.called)
		starts := slices.Concat(sources, slices.Collect(maps.Keys(t.called)))
		slices.Sort(starts)
		seen = t.follow(starts, sinks)
		if len(t.called) == known {
			break
		}
	}
	return seen
}

// follow walks the statements that a value can reach from the starts.
func (t *tracker) follow(starts, sinks []int32) (seen []sighting) {
	t.carriers, t.until = map[string]origin{}, -1
	for i := starts[0]; int(i) < len(t.statements); i++ {
		next, isStart := slices.BinarySearch(starts, i)
		if !isStart && i > t.until {
			if next == len(starts) {
				break
			}
			i, isStart = starts[next], true
		}
		nextSink, isSink := slices.BinarySearch(sinks, i)
		sinkAhead := nextSink < len(sinks) && sinks[nextSink] <= i+reach
		sinkBehind := nextSink > 0 && sinks[nextSink-1] >= i-reach
		if !sinkAhead && !sinkBehind {
			continue
		}
		if from, isCalled := t.called[i]; isCalled {
			t.holdParameters(i, from)
			continue
		}
		marked, from := t.markValues(i, isStart)
		if from.source == "" {
			continue
		}
		for _, p := range t.harmless {
			if p.possible(marked) {
				marked = p.expression().ReplaceAllString(marked, " ")
			}
		}
		if !isSink || !t.reachesSink(i, marked, from) {
			t.carry(i, marked, from)
			continue
		}
		detail := from.source
		if line := t.statements[from.statement].line; line != t.statements[i].line {
			detail += fmt.Sprintf(" on line %d", line)
		}
		seen = append(seen, t.sight(i, detail, from.statement))
	}
	return seen
}

func (t *tracker) reachesSink(i int32, marked string, from origin) bool {
	_, found := t.match(t.sinks, i, marked)
	return found && (t.excused == nil || !t.excused(t.hosts(i), from.source))
}

// markValues puts a mark for each source and each carrier in a statement.
func (t *tracker) markValues(i int32, isSource bool) (marked string, from origin) {
	marked = t.at(i)
	for _, p := range t.sources {
		if !isSource || !t.isCued(p, i) || !p.possible(marked) {
			continue
		}
		// Only the first group is the source; the rest of a match is its setting.
		for _, at := range slices.Backward(p.expression().FindAllStringSubmatchIndex(marked, 8)) {
			from = origin{statement: i, source: strings.Trim(marked[at[2]:at[3]], " (")}
			marked = marked[:at[2]] + mark + marked[at[3]:]
		}
	}
	if i > t.until {
		return marked, from
	}
	var out strings.Builder
	done := 0
	for start := 0; start < len(marked); start++ {
		if !inName(marked[start]) {
			continue
		}
		end, carried := t.carrierAt(marked, start, i)
		if carried.source != "" {
			out.WriteString(marked[done:start] + mark)
			done = end
			if from.source == "" {
				from = carried
			}
		}
		start = end
	}
	if done > 0 {
		return out.String() + marked[done:], from
	}
	if name, _ := assignment(marked); from.source == "" && !strings.Contains(marked, name+"[") && !strings.Contains(marked, "+=") {
		delete(t.carriers, name) // it holds something else from here on
	}
	return marked, from
}

// carrierAt looks up the file name, or else the variable, that starts at start.
func (t *tracker) carrierAt(text string, start int, i int32) (end int, carried origin) {
	for end = start; end < len(text) && inName(text[end]); {
		end++
	}
	fileEnd := end
	for fileEnd < len(text) && fileEnd < end+40 && (inName(text[fileEnd]) || text[fileEnd] == '.' || text[fileEnd] == '-') {
		fileEnd++
	}
	if fileEnd > end {
		if carried = t.carriers[text[start:fileEnd]]; carried.until >= i && carried.source != "" {
			return fileEnd, carried
		}
	}
	if carried = t.carriers[text[start:end]]; carried.until < i || carried.source == "" {
		return end, origin{}
	}
	before, after := text[:start], strings.TrimPrefix(text[end:], " ")
	isLabel := strings.HasPrefix(after, "=") || strings.HasPrefix(after, ":") && !strings.HasSuffix(before, " in ")
	isOwnField := strings.HasSuffix(before, "self.") || strings.HasSuffix(before, "this.")
	isMember := strings.HasSuffix(before, ".") && start > 1 && inName(before[start-2]) && !isOwnField
	isHyphenated := strings.HasSuffix(before, "-") || strings.HasPrefix(text[end:], "-") && !strings.HasSuffix(before, "$") // as in Content-Type
	if isLabel || isMember || isHyphenated {
		return end, origin{}
	}
	return end, carried
}
