// Package aliases knows the customary other names of things, such as k8s for Kubernetes.
package aliases

import (
	"slices"
	"strings"
	"sync"
)

// Of lists the other names of the thing that a word in lower case names.
func Of(word string) []string { return table()[word] }

// Spellings are the ways to write a name, each in lower case and with no separator:
// "K8s Deploy" gives k8sdeploy and kubernetesdeploy. The first has the name's own words.
func Spellings(name string) []string {
	const most = 32
	words := Words(name)
	spellings := []string{""}
	for _, word := range words {
		var longer []string
		for _, start := range spellings {
			for _, form := range append([]string{word}, Of(word)...) {
				longer = append(longer, start+form)
			}
		}
		spellings = longer[:min(len(longer), most)]
	}
	if len(words) > 1 { // vue.js is vuejs, which is vue
		spellings = append(spellings, Of(spellings[0])...)
	}
	return slices.DeleteFunc(spellings, func(spelling string) bool { return spelling == "" })
}

// Words splits a name at its separators, in lower case.
func Words(name string) []string { return strings.FieldsFunc(strings.ToLower(name), isSeparator) }

// Spells reports whether a name in lower case is the spelling, apart from its separators.
func Spells(name, spelling string) bool {
	for i := range len(name) {
		switch {
		case spelling != "" && name[i] == spelling[0]:
			spelling = spelling[1:]
		case !isSeparator(rune(name[i])):
			return false
		}
	}
	return spelling == ""
}

func isSeparator(r rune) bool { return r == '-' || r == '_' || r == '.' || r == '/' || r == ' ' }

// Each group has the customary short and long names of one thing.
var table = sync.OnceValue(func() map[string][]string {
	others := map[string][]string{}
	for group := range strings.FieldsSeq(`
		k8s,kubernetes golang,go js,javascript ts,typescript py,python
		cpp,c++ csharp,c# fsharp,f# postgres,postgresql mongo,mongodb
		ppt,pptx,powerpoint xls,xlsx,excel
		reactjs,react vuejs,vue md,markdown yml,yaml regex,regexp gh,github otel,opentelemetry wasm,webassembly
		a11y,accessibility i18n,internationalization l10n,localization o11y,observability
		db,database repo,repository auth,authentication config,configuration
		docs,documentation deps,dependencies env,environment perf,performance
		app,application spec,specification vuln,vulnerability infra,infrastructure`) {
		names := strings.Split(group, ",")
		for _, name := range names {
			for _, other := range names {
				if other != name {
					others[name] = append(others[name], other)
				}
			}
		}
	}
	return others
})
