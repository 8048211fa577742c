# A trial run: goreleaser release --snapshot --clean
version: 2
project_name: skillctl

before:
  hooks:
    - go run ./scripts/generate -man manpages

builds:
  - id: skillctl
    main: ./cmd/skillctl
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X github.com/skillctl/skillctl/internal/cli.releaseVersion={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"
  - id: lambda
    main: ./cmd/skillctl-lambda
    binary: bootstrap # the name that Lambda's provided runtimes start
    env: [CGO_ENABLED=0]
    goos: [linux]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    tags: [lambda.norpc]
    ldflags: ["-s -w"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - id: skillctl
    ids: [skillctl]
    formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files: [LICENSE, README.md, docs/*, completions/*, manpages/*]
  - id: lambda
    ids: [lambda]
    name_template: "skillctl-lambda_{{ .Version }}_{{ .Arch }}"
    formats: [zip]
    files: [LICENSE]

nfpms:
  - ids: [skillctl]
    formats: [deb, rpm]
    description: A package manager for AI-agent skills
    homepage: https://github.com/skillctl/skillctl
    maintainer: The skillctl maintainers
    license: MIT
    section: devel
    recommends: [ca-certificates]
    contents:
      - { src: LICENSE, dst: /usr/share/doc/skillctl/copyright }
      - { src: manpages/*, dst: /usr/share/man/man1/ }
      - { src: completions/skillctl.bash, dst: /usr/share/bash-completion/completions/skillctl }
      - { src: completions/skillctl.fish, dst: /usr/share/fish/vendor_completions.d/skillctl.fish }
      - { src: completions/_skillctl, dst: /usr/share/zsh/vendor-completions/_skillctl, packager: deb }
      - { src: completions/_skillctl, dst: /usr/share/zsh/site-functions/_skillctl, packager: rpm }

checksum:
  name_template: checksums.txt

# Named here, since goreleaser would otherwise refuse a checkout that has no remote.
release:
  github:
    owner: skillctl
    name: skillctl
