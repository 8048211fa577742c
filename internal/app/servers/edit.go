package servers

import (
	"context"
	"errors"
	"slices"

	"github.com/skillctl/skillctl/pkg/mcpclient"
)

// editor changes one entry of the list, and gives the Action of that Change.
type editor func(list mcpclient.List, key string) (action string, err error)

var errNothingToWrite = errors.New("nothing to write")

// edit edits each key in turn. If some fail, the rest go through, and the error is the first.
func (l List) edit(ctx context.Context, command string, keys []string, edit editor) (Changes, error) {
	return l.change(ctx, command, func(list mcpclient.List) (Changes, error) { return editEach(list, keys, edit) })
}

func editEach(list mcpclient.List, keys []string, edit editor) (result Changes, failure error) {
	result = noChanges()
	for i, key := range keys {
		if slices.Contains(keys[:i], key) {
			continue
		}
		action, err := edit(list, key)
		if err != nil {
			failure = result.keepFirst(failure, err)
			continue
		}
		result.Changes = append(result.Changes, Change{Key: key, Action: action})
		if config := list[key]; config.Enabled && !config.Active() {
			result.Warnings = append(result.Warnings, key+" stays off until "+config.Awaits()+" is set")
		}
	}
	return result, failure
}

// change saves what do makes of the list, even beside a failure, as one operation of the history.
func (l List) change(ctx context.Context, command string, do func(mcpclient.List) (Changes, error)) (result Changes, failure error) {
	attempt := func(list mcpclient.List) error {
		result, failure = do(list)
		if !slices.ContainsFunc(result.Changes, func(c Change) bool { return c.Action != "skip" }) {
			return errNothingToWrite
		}
		return nil
	}
	// A rehearsal without the lock keeps a refusal or a dry run from creating any file.
	list, err := l.File().Read()
	if err == nil {
		err = attempt(list)
	}
	if err == nil && !l.app.DryRun {
		err = l.app.EditConfig(ctx, command, func(old []byte) ([]byte, bool, error) {
			data, err := l.File().Edit(old, attempt)
			return data, overwrites(result.Changes), err
		})
	}
	if err != nil && !errors.Is(err, errNothingToWrite) {
		return noChanges(), err
	}
	if exposure := l.Exposure(); exposure != nil {
		result.Warnings = append(result.Warnings, exposure.Message+". "+exposure.Fix)
	}
	return result, failure
}

// overwrites reports whether the changes drop anything that was written in an entry.
func overwrites(changes []Change) bool {
	return slices.ContainsFunc(changes, func(c Change) bool { return c.Action == "update" || c.Action == "remove" })
}
