package spool

import "golang.org/x/sys/windows"

// deleteOnClose stands in for removing an open file, which Windows refuses.
const deleteOnClose = windows.O_FILE_FLAG_DELETE_ON_CLOSE
