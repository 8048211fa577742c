package change

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/skillctl/skillctl/hub"
	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/app/inspect"
	"github.com/skillctl/skillctl/internal/app/library"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/format/address"
	"github.com/skillctl/skillctl/internal/format/names"
	"github.com/skillctl/skillctl/pkg/workspace"
)

// InstallOptions are `install` with addresses.
type InstallOptions struct {
	Addresses []string
	// Pick says which skills to take from each address; its own Address is not used.
	Pick hub.Request
	// Follow makes a collection of each address.
	Follow bool
	// How holds the flags; its Bundles and Names are filled in from the addresses.
	How workspace.Installation
	// Confirm is asked before a bare name is taken from ClawHub. With none, that is refused.
	Confirm func(question string) (bool, error)
}

// parallelAddresses is as many as one host may be asked at once.
const parallelAddresses = 32

// Install downloads the addresses at the same time, then installs them as one operation.
func Install(a *app.App, options InstallOptions) Request {
	return Call(nil, func(ctx context.Context, ws *workspace.Workspace) (workspace.Report, error) {
		return install(ctx, a, ws, options)
	})
}

func install(ctx context.Context, a *app.App, ws *workspace.Workspace, options InstallOptions) (workspace.Report, error) {
	options.Addresses = options.withLinkedFolders(a)
	collections, singles, err := sortAddresses(a, options)
	if err != nil {
		return workspace.Report{}, err
	}
	options.How.Collections = collections
	if len(singles) == 0 {
		return ws.Install(ctx, options.How)
	}
	here, err := ws.Locate(ctx)
	if err != nil {
		return workspace.Report{}, err
	}
	options.Pick, err = forWorkspace(ctx, ws, options, here)
	if err != nil {
		return workspace.Report{}, err
	}
	f := &fetcher{app: a, catalogs: library.NewCatalogs(a), client: a.Hub(), options: options, here: here, ws: ws}
	defer f.client.Close()

	how := options.How
	fetched := make([][]hub.Bundle, len(singles))
	passedOver := make([][]string, len(singles))
	var group errgroup.Group
	group.SetLimit(parallelAddresses)
	for i, request := range singles {
		typed := request.Address
		if f.isAtHand(ctx, typed) {
			how.Names = append(how.Names, typed)
			continue
		}
		group.Go(func() (err error) {
			fetched[i], err = f.fetch(ctx, request, &passedOver[i])
			if err != nil && len(options.Addresses) > 1 {
				fetched[i] = []hub.Bundle{{Name: app.WithoutSecrets(typed), Err: err}}
				err = nil
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return workspace.Report{Warnings: slices.Concat(passedOver...)}, err
	} else if ctx.Err() != nil {
		return workspace.Report{}, ctx.Err()
	}
	how.Bundles = slices.Concat(fetched...)
	report, err := ws.Install(ctx, how)
	report.Warnings = slices.Concat(slices.Concat(passedOver...), report.Warnings, requirementWarnings(a, report, how))
	if err == nil && options.Pick.All && len(singles) == 1 && len(how.Bundles) > 1 && !how.Link {
		a.Tell(app.Notice{Text: "These are single skills. With --follow in place of --all, `update` also adds and removes what their source does."})
	}
	return report, err
}

// withLinkedFolders gives the addresses. --link takes only folders, so with it a folder needs no ./ in front.
func (o InstallOptions) withLinkedFolders(a *app.App) []string {
	addresses := slices.Clone(o.Addresses)
	for i, typed := range addresses {
		if o.How.Link && filepath.IsLocal(typed) && app.IsFolder(a.Abs(typed)) {
			addresses[i] = a.Abs(typed)
		}
	}
	return addresses
}

// sortAddresses parts the collections from the addresses that single skills are taken from.
func sortAddresses(a *app.App, options InstallOptions) (collections, singles []hub.Request, err error) {
	for _, typed := range options.Addresses {
		request := hub.Request{Address: typed, Plugin: options.Pick.Plugin, Version: options.Pick.Version, FullDepth: options.Pick.FullDepth}
		inCatalog, isPlugin, err := library.NewCatalogs(a).Plugin(typed)
		if err != nil {
			return nil, nil, err
		}
		if isPlugin {
			request.Address = inCatalog.Address
			request.Plugin = inCatalog.Plugin
		}
		isWhole, picks := options.Follow || address.Stored(typed).IsBaseline(), len(options.Pick.Skills) > 0
		switch {
		case isWhole && picks:
			return nil, nil, fault.New(fault.Usage, "a collection is all the skills of %s, so it takes no --skill", app.WithoutSecrets(typed)).
				WithHint("Install it whole, then leave skills out with `skillctl remove NAME`.")
		case isWhole, request.Plugin != "" && !picks && !options.Pick.All:
			collections = append(collections, request)
		default:
			singles = append(singles, request)
		}
	}
	return collections, singles, nil
}

// forWorkspace adds what decides among skills of one name: the agents, and what is installed. It also adds the policies' min_age.
func forWorkspace(ctx context.Context, ws *workspace.Workspace, options InstallOptions, here []workspace.Location) (pick hub.Request, err error) {
	pick = options.Pick
	for _, location := range here {
		switch {
		case options.How.Force, options.How.As != "", location.Source == "":
		case strings.HasPrefix(location.Source, "./"):
			pick.Installed = append(pick.Installed, filepath.Join(ws.Root(), location.Source))
		default:
			pick.Installed = append(pick.Installed, location.Source)
		}
	}
	rules, err := ws.Rules(ctx)
	if err != nil {
		return pick, err
	}
	pick.NotAfter = rules.NotAfter
	pick.Agents = options.How.Agents
	if len(pick.Agents) == 0 {
		pick.Agents, err = ws.DefaultAgents(ctx)
	}
	return pick, err
}

func requirementWarnings(a *app.App, report workspace.Report, how workspace.Installation) (warnings []string) {
	installed := map[string]bool{}
	for _, change := range report.Changes {
		installed[change.Skill] = change.Action != workspace.ActionSkip
	}
	for _, bundle := range how.Bundles {
		name := bundle.Name
		if how.As != "" {
			name = how.As
		}
		if bundle.Skill != nil && installed[name] {
			for _, unmet := range inspect.UnmetRequirements(a, bundle.Skill) {
				warnings = append(warnings, name+": "+unmet)
			}
		}
	}
	return warnings
}

// fetcher turns the addresses of one request into bundles.
type fetcher struct {
	app      *app.App
	catalogs library.Catalogs
	client   *hub.Client
	options  InstallOptions
	ws       *workspace.Workspace
	here     []workspace.Location
	// asking keeps the questions about several addresses apart.
	asking sync.Mutex
}

// isAtHand is true for a name that needs no address: a builtin, an installed skill named just to change
// its settings, one that a collection leaves out, and in a project one of the user's own.
func (f *fetcher) isAtHand(ctx context.Context, typed string) bool {
	if !address.IsBareName(typed) {
		return false
	}
	wantsFiles := f.options.How.Force || f.options.How.As != "" || f.options.Pick.Version != ""
	isHere := slices.ContainsFunc(f.here, func(l workspace.Location) bool {
		return l.Name == typed && (l.Tier == workspace.TierBuiltin || !l.Untracked && !wantsFiles)
	})
	return isHere || !wantsFiles && f.ws.HasAtHand(ctx, typed)
}

// fetch adds to passedOver what the user has not been told of the skills that were left out.
func (f *fetcher) fetch(ctx context.Context, request hub.Request, passedOver *[]string) ([]hub.Bundle, error) {
	typed := request.Address
	pick := f.options.Pick
	pick.Address = typed
	pick.Plugin = request.Plugin
	pick.PassedOver = func(line string) { *passedOver = append(*passedOver, line) }
	if choose := pick.Choose; choose != nil {
		pick.Choose = func(candidates []hub.Candidate) ([]int, error) {
			f.asking.Lock()
			defer f.asking.Unlock()
			// Whoever chooses should first know what is not on offer.
			for _, line := range *passedOver {
				f.app.Tell(app.Notice{Text: line})
			}
			*passedOver = nil
			return choose(candidates)
		}
	}
	if !address.IsBareName(typed) {
		if f.options.How.Link && !f.app.IsLocalAddress(typed) {
			return nil, fault.New(fault.Usage, "--link needs a local folder, and %s is none", app.WithoutSecrets(typed)).
				WithHint("Check the folder's path. Clone a repository first, or install it without --link.")
		}
		return f.client.Fetch(ctx, pick)
	}
	pins, err := f.catalogs.Pins(ctx, typed)
	switch {
	case err != nil:
		return nil, err
	case len(pins) == 1:
		return fromCatalog(ctx, f.client, pick, pins), nil
	case len(pins) > 1:
		return fetchNamesake(ctx, f.client, pick, pins)
	}
	if pick.Address, err = f.confirmClawHub(ctx, pick); err != nil {
		return nil, err
	}
	return f.client.Fetch(ctx, pick)
}

// confirmClawHub shows whose skill a bare name is, since anyone can publish under any name.
func (f *fetcher) confirmClawHub(ctx context.Context, pick hub.Request) (typed string, err error) {
	name := pick.Address
	pick.Address = "clawhub:" + name
	pick.PassedOver = nil // Fetch tells
	candidates, err := f.client.List(ctx, pick)
	switch {
	case err == nil && len(candidates) == 0, fault.Is(err, fault.NotFound):
		return "", fault.New(fault.NotFound, "%s is no builtin, and is not in your catalogs or on ClawHub", name).WithHint("%s", f.nameHint(ctx, name))
	case fault.Is(err, fault.Network):
		return "", fault.From(err).WithHint("%s %s", fault.From(err).Hint, f.nameHint(ctx, name))
	case err != nil:
		return "", err
	case len(candidates) > 1:
		return pick.Address, nil // Fetch lists the owners
	}
	typed = candidates[0].Source
	agreed := false
	if f.options.Confirm != nil {
		f.asking.Lock()
		defer f.asking.Unlock()
		agreed, err = f.options.Confirm("Install " + typed + " from ClawHub?")
	}
	if err == nil && !agreed {
		err = fault.New(fault.ChoiceNeeded, "on ClawHub, %s is %s", name, typed).WithHint("If that is the one, install it by that address, or add -y.")
	}
	return typed, err
}

func (f *fetcher) nameHint(ctx context.Context, name string) string {
	if info, err := os.Stat(f.app.Abs(name)); err == nil && info.IsDir() && names.Safe(name) {
		return "For the folder of that name, write ./" + name + "."
	}
	var known []string
	for _, location := range f.here {
		known = append(known, location.Name)
	}
	if catalogs, _ := f.catalogs.All(); len(catalogs) > 0 {
		if lib, err := library.Open(ctx, f.app, library.Options{Local: true}); err == nil {
			defer lib.Close()
			near, _ := lib.Suggest(ctx, name) // without them, the hint only has fewer names
			known = append(known, near...)
		}
	}
	return fault.DidYouMean(name, known, "Look for it with `skillctl search "+name+"`.")
}
