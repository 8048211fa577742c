package cli

import "github.com/spf13/cobra"

// commands lists every top-level command, in the groups of the help page.
func commands(in *invocation) []*cobra.Command {
	return []*cobra.Command{
		newImportCommand(in),
		newInitCommand(in),
		newInstallCommand(in),
		newOutdatedCommand(in),
		newRemoveCommand(in),
		newUpdateCommand(in),

		newDisableCommand(in),
		newEnableCommand(in),
		newHistoryCommand(in),
		newProfileCommand(in),
		newSyncCommand(in),
		newUndoCommand(in),

		newBrowseCommand(in),
		newCatalogCommand(in),
		newCategoriesCommand(in),
		newListCommand(in),
		newSearchCommand(in),
		newShowCommand(in),
		newSuggestCommand(in),

		newAgentsCommand(in),
		newAuditCommand(in),
		newCacheCommand(in),
		newContextCommand(in),
		newDiffCommand(in),
		newDoctorCommand(in),
		newUsageCommand(in),
		newSBOMCommand(in),
		newValidateCommand(in),
		newVerifyCommand(in),

		newCreateCommand(in),
		newEditCommand(in),
		newLoginCommand(in),
		newLogoutCommand(in),
		newPackCommand(in),
		newPublishCommand(in),
		newSignCommand(in),
		newWhoAmICommand(in),
		newYankCommand(in),

		newMCPCommand(in),
		newPromptCommand(in),
		newServeCommand(in),

		newCompletionCommand(in),
		newEjectCommand(in),
		newVersionCommand(in),
	}
}

// The groups of the help page.
const (
	groupGet    = "get"
	groupSwitch = "switch"
	groupFind   = "find"
	groupCheck  = "check"
	groupAuthor = "author"
	groupServe  = "serve"
	groupOther  = "other"
)

var groups = []*cobra.Group{
	{ID: groupGet, Title: "Get skills:"},
	{ID: groupSwitch, Title: "Switch them on and off:"},
	{ID: groupFind, Title: "Find and read:"},
	{ID: groupCheck, Title: "Check:"},
	{ID: groupAuthor, Title: "Write and publish your own:"},
	{ID: groupServe, Title: "Serve to agents:"},
	{ID: groupOther, Title: "Other:"},
}
