package address

import "strings"

// DependencyPrefix starts dependency:ECOSYSTEM/PACKAGE//FOLDER. It names no place on
// a machine, since every teammate's package manager chooses its own.
const DependencyPrefix = "dependency:"

// InPackage is the stored address of a folder in a package that a project depends on.
func InPackage(ecosystem, name, folder string) string {
	return Address{Kind: Dependency, Location: ecosystem + "/" + name, Path: folder}.String()
}

func parseDependency(text string) (Address, string) {
	location, folder, _ := strings.Cut(text, "//")
	ecosystem, name, _ := strings.Cut(location, "/")
	if ecosystem != "npm" && ecosystem != "python" && ecosystem != "cargo" {
		return Address{}, "a dependency is written dependency:npm/PACKAGE, dependency:python/PACKAGE or dependency:cargo/CRATE"
	}
	scope, inScope, isScoped := strings.Cut(strings.TrimPrefix(name, "@"), "/")
	isScopedName := ecosystem == "npm" && isScoped && name[0] == '@' && isWord(scope) && isWord(inScope)
	if !isWord(name) && !isScopedName {
		return Address{}, "it has no package's name; a folder in the package follows two slashes"
	}
	return withPath(Address{Kind: Dependency, Location: location}, folder)
}
