version: "2"
run:
  timeout: 15m
  tests: true
linters:
  default: standard
  exclusions:
    presets:
      - std-error-handling
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
