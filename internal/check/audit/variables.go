package audit

import "strings"

// maxLiteral is the longest value of a variable that is put in place of its name.
const maxLiteral = 100

// variable writes the known value of $name or ${name}, and returns where that ends.
func (s *splitter) variable(i int) int {
	start := i + 1
	braced := s.peek(start) == '{'
	if braced {
		start++
	}
	end := start
	for inName(s.peek(end)) {
		end++
	}
	value, known := s.literals[strings.ToLower(s.text[start:end])]
	assigned := len(s.soFar()) == 0 && (s.peek(end) == '=' || s.peek(end+1) == '=')
	if !known || assigned || braced && s.peek(end) != '}' || s.allowance < len(value) {
		return i
	}
	s.allowance -= len(value)
	s.out = append(s.out, value...)
	if braced {
		end++
	}
	return end
}

func (s *splitter) remember(name, value string) {
	// The name of a secret says more than the stand-in that an example gives it.
	secret := strings.HasSuffix(name, "_key") || strings.HasSuffix(name, "_token")
	command, _, _ := strings.Cut(value, " ") // PowerShell assigns a command's output with no brackets
	computed := strings.ContainsAny(value, "(`") || command != value && (strings.HasPrefix(command, "get-") || command == "gc")
	if len(value) > maxLiteral || computed || secret {
		delete(s.literals, name)
	} else if name != "" && name != "ifs" {
		s.literals[name] = value
	}
}

// assignment splits `name = value` as the common languages write it.
func assignment(plain string) (name, right string) {
	left, right, found := strings.Cut(strings.TrimPrefix(plain, "<?php "), "=")
	if !found || len(left) > 80 || strings.HasPrefix(right, "=") || strings.HasPrefix(right, ">") {
		return "", ""
	}
	left = strings.TrimSuffix(strings.TrimSuffix(strings.TrimRight(left, " :+."), ", _"), ", err")
	if annotated, _, ok := strings.Cut(left, ": "); ok && strings.Count(annotated, " ") <= 1 {
		left = annotated
	}
	if strings.HasSuffix(left, "]") { // setting an element changes the whole
		left, _, _ = strings.Cut(left, "[")
	}
	start := len(left)
	for start > 0 && inName(left[start-1]) {
		start--
	}
	before := left[:start]
	if _, script, ok := strings.Cut(before, " -c "); ok {
		before = script
	}
	if strings.ContainsAny(before, "(|?/") || strings.HasSuffix(before, "-") || strings.Count(before, " ") > 3 {
		return "", ""
	}
	return left[start:], strings.TrimSpace(right)
}

// lastDollar tries the quick forward search first, since most files have none.
func lastDollar(text string) int {
	if !strings.Contains(text, "$") {
		return -1
	}
	return strings.LastIndexByte(text, '$')
}
