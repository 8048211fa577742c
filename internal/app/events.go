package app

// Event is something that happens while a command runs. The command line words it
// in internal/cli/progress.go; another view may draw it as it likes.
type Event interface{ isEvent() }

// Notice is a remark that should stay on the screen. Every other event only passes.
type Notice struct{ Text string }

// Downloading is a step of a download, in the hub's own words.
type Downloading struct{ Step string }

// Indexing counts the skills that the search index has read.
type Indexing struct{ Done, Total int }

// ReadingCatalogs counts the catalogs that a command has read.
type ReadingCatalogs struct{ Done, Total int }

// AskingHubs is a question to the hub of that name, or with none, to several.
type AskingHubs struct{ Hub string }

// Connecting is the start of a connection to the MCP server with that key.
type Connecting struct{ Server string }

// Calling is a call of an MCP server's tool.
type Calling struct{ Tool string }

func (Notice) isEvent()          {}
func (Downloading) isEvent()     {}
func (Indexing) isEvent()        {}
func (ReadingCatalogs) isEvent() {}
func (AskingHubs) isEvent()      {}
func (Connecting) isEvent()      {}
func (Calling) isEvent()         {}

// Tell passes an event to whoever watches.
func (a *App) Tell(event Event) {
	if a.Progress != nil {
		a.Progress(event)
	}
}

// Unattended is the same App for work behind a drawn screen: it tells of nothing, and ssh asks nothing.
func (a *App) Unattended() *App {
	quiet := *a
	quiet.Progress = nil
	quiet.Interactive = false
	return &quiet
}
