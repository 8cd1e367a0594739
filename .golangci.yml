version: "2"
run:
  tests: true
  timeout: 10m
linters:
  default: standard
  enable:
    - bodyclose
    - errorlint
    - nilerr
    - unconvert
    - usestdlibvars
    - wastedassign
  exclusions:
    presets:
      - std-error-handling
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
