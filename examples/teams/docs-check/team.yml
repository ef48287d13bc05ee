name: docs-check
version: 1.0.0
description: Looks for broken links and slips of spelling, and has them mended.
tags: [docs]

inputs:
  - name: external
    label: Follow links to other sites
    type: boolean
    default: false

phases:
  - name: links
    agent: link-checker
    paths: ["**/*.md"]
    external: "{{inputs.external}}"

  - name: spelling
    commands:
      - run: codespell --count . > spelling.txt || true

  - name: clean
    type: gate
    depends_on: [links, spelling]
    commands:
      - run: codespell .
    route_targets: [mend]

support:
  - name: mend
    agent: claude-code
    role: Correct each slip listed in spelling.txt, and change nothing else.
