version: 2
project_name: nsysq

before:
  hooks:
    - go run ./cmd/nsysq man build/man
    - sh -c 'mkdir -p build/completions && for shell in bash zsh fish; do go run ./cmd/nsysq completion $shell > build/completions/nsysq.$shell; done'

builds:
  - main: ./cmd/nsysq
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.version={{ .Version }}"]

archives:
  - format_overrides:
      - goos: windows
        formats: [zip]
    files:
      - LICENSE
      - README.md
      - docs/*
      - examples/nvtx_lines.py
      - { src: build/man/*, dst: man, strip_parent: true }
      - { src: build/completions/*, dst: completions, strip_parent: true }

nfpms:
  - formats: [deb]
    maintainer: The nsysq authors
    description: Exact numbers from NVIDIA Nsight Systems captures
    license: MIT
    section: devel
    contents:
      - { src: build/man/*.1, dst: /usr/share/man/man1/ }
      - { src: build/completions/nsysq.bash, dst: /usr/share/bash-completion/completions/nsysq }
      - { src: build/completions/nsysq.zsh, dst: /usr/share/zsh/vendor-completions/_nsysq }
      - { src: build/completions/nsysq.fish, dst: /usr/share/fish/vendor_completions.d/nsysq.fish }
      - { src: LICENSE, dst: /usr/share/doc/nsysq/copyright }
      - { src: examples/nvtx_lines.py, dst: /usr/share/doc/nsysq/examples/nvtx_lines.py }

changelog:
  disable: true
