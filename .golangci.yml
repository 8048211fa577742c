version: "2"
run:
  tests: true
linters:
  default: standard
  enable:
    - bodyclose
    - depguard
    - errorlint
    - forbidigo
    - gocritic
    - misspell
    - nilerr
    - revive
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    # Imports point one way: cli, serve → app → pkg/workspace, registry → hub → pkg/skill.
    # Each rule names the files that stand below a layer, and denies them that layer.
    depguard:
      rules:
        below-cli:
          files:
            - "!$test"
            - "!${base-path}/cmd/**"
            - "!${base-path}/scripts/**"
            - "!${base-path}/internal/cli/**"
          deny:
            - pkg: github.com/skillctl/skillctl/internal/cli
              desc: only a program uses the command line
        below-serve:
          files:
            - "!$test"
            - "!${base-path}/cmd/**"
            - "!${base-path}/internal/cli/**"
            - "!${base-path}/internal/serve/**"
          deny:
            - pkg: github.com/skillctl/skillctl/internal/serve
              desc: servers stand above app
        below-app:
          files:
            - "!$test"
            - "!${base-path}/cmd/**"
            - "!${base-path}/internal/cli/**"
            - "!${base-path}/internal/serve/**"
            - "!${base-path}/internal/ui/tui/**"
            - "!${base-path}/internal/app/**"
          deny:
            - pkg: github.com/skillctl/skillctl/internal/app
              desc: only commands, servers and the full-screen view use app
        below-ui:
          files:
            - "!$test"
            - "!${base-path}/cmd/**"
            - "!${base-path}/internal/cli/**"
            - "!${base-path}/internal/ui/**"
          deny:
            - pkg: github.com/skillctl/skillctl/internal/ui
              desc: no library prints
        below-workspace-and-registry:
          files:
            - "!$test"
            - "!${base-path}/cmd/**"
            - "!${base-path}/internal/cli/**"
            - "!${base-path}/internal/serve/**"
            - "!${base-path}/internal/ui/tui/**"
            - "!${base-path}/internal/app/**"
            - "!${base-path}/pkg/workspace/**"
            - "!${base-path}/registry/**"
          deny:
            - pkg: github.com/skillctl/skillctl/pkg/workspace
              desc: it stands above this package
            - pkg: github.com/skillctl/skillctl/registry
              desc: it stands above this package
        workspace:
          files:
            - "!$test"
            - "${base-path}/pkg/workspace/**"
          deny:
            - pkg: github.com/skillctl/skillctl/registry
              desc: app joins the workspace and the registry
        registry:
          files:
            - "!$test"
            - "${base-path}/registry/**"
          deny:
            - pkg: github.com/skillctl/skillctl/pkg/workspace
              desc: app joins the workspace and the registry
        below-hub:
          files:
            - "!$test"
            - "!${base-path}/cmd/**"
            - "!${base-path}/internal/cli/**"
            - "!${base-path}/internal/serve/**"
            - "!${base-path}/internal/ui/tui/**"
            - "!${base-path}/internal/app/**"
            - "!${base-path}/pkg/workspace/**"
            - "!${base-path}/registry/**"
            - "!${base-path}/hub/**"
          deny:
            - pkg: github.com/skillctl/skillctl/hub
              desc: it stands above this package
        product:
          files:
            - "!$test"
            - "!${base-path}/scripts/**"
            - "!${base-path}/internal/testkit/**"
          deny:
            - pkg: github.com/skillctl/skillctl/internal/testkit
              desc: it is for tests
    forbidigo:
      analyze-types: true
      forbid:
        - pattern: ^(fmt\.Print.*|print|println|log\.Print.*|os\.Std(in|out|err))$
          msg: no library prints; return the text, or take a writer
        - pattern: ^(os\.Exit|syscall\.Exit|log\.Fatal.*)$
          msg: no library exits; return an error
        - pattern: ^(os|syscall)\.(Getenv|LookupEnv|Environ|ExpandEnv|User(Home|Cache|Config)Dir)$
          msg: no library reads the environment; take an option
        - pattern: ^skill\.File\.Data$
          msg: it is nil in a streamed file; use Open, Bytes, Size or Sum
  exclusions:
    rules:
      - linters: [forbidigo]
        path: ^(cmd|scripts|internal/cli|internal/testkit)/|_test\.go$
      - linters: [forbidigo]
        path: ^pkg/skill/files\.go$
    presets:
      - std-error-handling
formatters:
  enable:
    - gofmt
    - goimports
