version: "2"
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - gocritic
    - misspell
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - wastedassign
  settings:
    depguard:
      rules:
        one-way-to-run-a-command:
          files: ["!$test", "!**/internal/proc/**"]
          deny:
            - pkg: os/exec
              desc: start programs through internal/proc
  exclusions:
    presets: []
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
