version: 2
project_name: baton

before:
  hooks:
    - make share

builds:
  - main: ./cmd/baton
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags: ["-s -w -X baton/internal/cli.release={{ .Version }}"]
    targets: [linux_amd64, linux_arm64, darwin_amd64, darwin_arm64]

archives:
  - formats: [tar.gz]
    wrap_in_directory: true
    files:
      - LICENSE
      - README*
      - docs
      - { src: bin/share, dst: share }

nfpms:
  - formats: [deb]
    description: Hand work between coding agents in tmux
    maintainer: The baton authors
    license: MIT
    section: devel
    dependencies: ["tmux (>= 3.2)"]
    contents:
      - { src: LICENSE, dst: /usr/share/doc/baton/copyright }
      - { src: bin/share/man/man1/*, dst: /usr/share/man/man1/ }
      - { src: bin/share/bash-completion/completions/baton, dst: /usr/share/bash-completion/completions/baton }
      - { src: bin/share/zsh/site-functions/_baton, dst: /usr/share/zsh/vendor-completions/_baton }
      - { src: bin/share/fish/vendor_completions.d/baton.fish, dst: /usr/share/fish/vendor_completions.d/baton.fish }

# The packages stay in dist/.
release:
  disable: true
