name: handbook
version: 1.0.0
description: Writes a small handbook, finds the page that is missing, and has it written.
tags: [docs]

inputs:
  - name: product
    default: Lantern
    description: What the handbook is about

phases:
  - name: outline
    commands:
      - run: |
          tee index.md <<END
          # The {{inputs.product}} handbook
          - [Installing](installing.md)
          - [Daily use](daily-use.md)
          - [Questions](questions.md)
          END

  # These two run at the same time. The pauses let you watch that on the run's page.
  - name: installing
    depends_on: [outline]
    commands:
      - run: sleep 1; echo "# Installing {{inputs.product}}" | tee installing.md

  - name: daily-use
    depends_on: [outline]
    commands:
      - run: sleep 1; echo "# Using {{inputs.product}} every day" | tee daily-use.md

  - name: links
    description: Publishes the broken links as an artifact
    agent: link-checker
    depends_on: [installing, daily-use]
    paths: [index.md]
    allowed_failures: 1

  - name: complete
    description: Fails the first time, and routes to the support phase
    type: gate
    depends_on: [links]
    commands:
      - name: Every page is there
        run: ls installing.md daily-use.md questions.md
    route_targets: [questions]

support:
  - name: questions
    commands:
      - run: echo "# Questions about {{inputs.product}}" | tee questions.md
