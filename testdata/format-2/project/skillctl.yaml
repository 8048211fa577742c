version: 2
collections:
  baseline:
    source: github.com/example/baseline//skillctl.yaml#^3
    agents: [claude-code]
skills:
