version: "2"
linters:
  default: standard
  enable: [errorlint, misspell, nilerr, revive, unconvert, unparam, wastedassign]
  settings:
    misspell:
      locale: UK
      mode: restricted
      ignore-rules: [color, colors, normalize]
    revive:
      rules:
        - name: exported
          arguments: [disableStutteringCheck]
        - name: package-comments
        - name: unused-parameter
    staticcheck:
      # Errors here are whole sentences for users, and some end in a question mark.
      checks: [all, -ST1005]
  exclusions:
    # Closing what was only read, and printing to a terminal, cannot lose anything.
    presets: [std-error-handling]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
