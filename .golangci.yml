version: "2"
linters:
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errname
    - errorlint
    - gocritic
    - intrange
    - misspell
    - modernize
    - nilerr
    - nilnesserr
    - noctx
    - nolintlint
    - revive
    - sloglint
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign
  settings:
    depguard:
      rules:
        lineage-imports-nothing-outer:
          files: ["**/lineage/**"]
          list-mode: lax
          allow: [github.com/dflineage/dflineage/internal/benchmark/synthetic] # its tests' projects
          deny:
            - { pkg: github.com/dflineage/dflineage/blindata }
            - { pkg: github.com/dflineage/dflineage/handlers }
            - { pkg: github.com/dflineage/dflineage/internal }
            - { pkg: net }
        blindata-imports-no-sink:
          files: ["**/blindata/**"]
          deny:
            - { pkg: github.com/dflineage/dflineage/internal/datalineage }
            - { pkg: github.com/dflineage/dflineage/internal/openlineage }
        datalineage-imports-no-sink:
          files: ["**/internal/datalineage/**"]
          deny:
            - { pkg: github.com/dflineage/dflineage/blindata }
            - { pkg: github.com/dflineage/dflineage/internal/openlineage }
        openlineage-imports-no-sink:
          files: ["**/internal/openlineage/**"]
          deny:
            - { pkg: github.com/dflineage/dflineage/blindata }
            - { pkg: github.com/dflineage/dflineage/internal/datalineage }
    errcheck:
      exclude-functions:
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
        - (io.Closer).Close
    misspell:
      ignore-rules: [cancelled, catalogued, labelled]
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    rules:
      # What is only read, or only holds connections, may be closed by a bare defer.
      - linters: [errcheck]
        source: '^\s*defer \S+\.Close\(\)$'
formatters:
  enable: [gofmt, goimports]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
