# Comments survive
version: 2
collections:
  kit:
    source: github.com/example/kit#^1
    agents: [claude-code]
    exclude: [spare]
  docs:
    source: github.com/example/market
    plugin: docs
    agents: [claude-code]
skills:
  moon: {source: github.com/example/tools//moon, enabled: false, on_demand: true}
  sea-chart:
    source: github.com/example/tools//sea-chart#^2.1
    needed_by: [tide]
    agents: [claude-code]
  tide:
    source: github.com/example/tools//tide#^2.1
    agents: [claude-code]
  code-review:
    from: kit
    enabled: false
profiles:
  short: [new-name, tide]
