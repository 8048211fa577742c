// Package fault is the one error type that reaches users: what failed, a code
// for scripts, and what to do next.
package fault

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"syscall"
)

// Code is the `error.code` of the JSON output.
type Code string

// The codes are a contract with scripts, and so is the exit status of each.
const (
	NotFound     Code = "not_found"
	Invalid      Code = "invalid"
	StaleLock    Code = "stale_lock"
	Integrity    Code = "integrity"
	IO           Code = "io"
	Usage        Code = "usage"
	Edited       Code = "edited"
	Conflict     Code = "conflict"
	NameTaken    Code = "name_taken"
	Risky        Code = "risky"
	Policy       Code = "policy"
	ChoiceNeeded Code = "choice_needed"
	Network      Code = "network"
	Auth         Code = "auth"
	RateLimited  Code = "rate_limited"
)

// ExitStatus is the process status for a failure with this code.
func (c Code) ExitStatus() int {
	switch c {
	case Usage:
		return 2
	case Edited, Conflict, NameTaken, Risky, Policy, ChoiceNeeded:
		return 3
	case Network, Auth, RateLimited:
		return 4
	default:
		return 1
	}
}

// Error is a failure that a user can act on.
type Error struct {
	Code    Code   `json:"code"`
	Message string `json:"message"`
	Hint    string `json:"hint"`
	cause   error
}

// New formats a message as fmt.Errorf does, %w included.
func New(code Code, format string, args ...any) *Error {
	cause := fmt.Errorf(format, args...)
	return &Error{Code: code, Message: cause.Error(), cause: cause}
}

// WithHint returns a copy of e that says what to do next.
func (e *Error) WithHint(format string, args ...any) *Error {
	hinted := *e
	hinted.Hint = fmt.Sprintf(format, args...)
	return &hinted
}

func (e *Error) Error() string { return e.Message }
func (e *Error) Unwrap() error { return e.cause }

// ErrorCode lets programs outside this module read the code through an interface.
func (e *Error) ErrorCode() string { return string(e.Code) }

// From describes any error as an Error. It keeps the code and hint of a wrapped
// Error, and the context that was added around it.
func From(err error) *Error {
	if known, ok := errors.AsType[*Error](err); ok {
		return &Error{Code: known.Code, Message: err.Error(), Hint: known.Hint, cause: err}
	}
	if errors.Is(err, context.Canceled) {
		return &Error{Code: IO, Message: "interrupted", Hint: "Run the command again to finish.", cause: err}
	}
	return &Error{Code: IO, Message: err.Error(), Hint: diskHint(err), cause: err}
}

// Disk describes a failed file operation; doing is a verb such as "write".
func Disk(doing, path string, err error) *Error {
	if _, ok := errors.AsType[*Error](err); ok {
		return From(err)
	}
	reason := err
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		reason = errno
	} else if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		reason = pathErr.Err
	}
	return New(IO, "cannot %s %s: %w", doing, path, reason).WithHint("%s", diskHint(err))
}

// Is reports whether err carries the code.
func Is(err error, code Code) bool {
	known, ok := errors.AsType[*Error](err)
	return ok && known.Code == code
}

func diskHint(err error) string {
	switch {
	case errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT):
		return "Free some disk space (`skillctl cache clean` may help), then run the command again."
	case errors.Is(err, fs.ErrPermission), errors.Is(err, syscall.EROFS):
		return "Check that path's owner and permissions, then run the command again."
	case errors.Is(err, syscall.ENOTDIR), errors.Is(err, fs.ErrExist):
		return "A file stands where a folder is needed; move it away, then run the command again."
	default:
		return "Check that path, then run the command again."
	}
}
