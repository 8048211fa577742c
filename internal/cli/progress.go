package cli

import (
	"cmp"
	"fmt"

	"github.com/skillctl/skillctl/internal/app"
)

// showProgress words an event for the terminal.
func (in *invocation) showProgress(event app.Event) {
	switch event := event.(type) {
	case app.Notice:
		in.out.Note(event.Text)
	case app.Downloading:
		in.out.Status(event.Step)
	case app.Indexing:
		in.out.Status(fmt.Sprintf("Indexing skills: %d of %d", event.Done, event.Total))
	case app.ReadingCatalogs:
		in.out.Status(fmt.Sprintf("Reading catalogs: %d of %d", event.Done, event.Total))
	case app.AskingHubs:
		in.out.Status("Asking " + cmp.Or(event.Hub, "the hubs"))
	case app.Connecting:
		in.out.Status("Connecting to " + event.Server + "…")
	case app.Calling:
		in.out.Status("Calling " + event.Tool + "…")
	}
}
