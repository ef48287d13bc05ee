name: release-notes
version: 1.1.0
description: Turns a release's issues and commits into notes, has them approved, and announces them.
tags: [docs, release]
use_when: [A release is tagged and its issues are closed]
not_for: [Security advisories]

inputs:
  - name: release
    label: Release
    required: true
    placeholder: 2.4.0
    description: The version that the notes are about
  - name: audience
    type: select
    choices: [customers, developers, operators]
    default: customers
    description: Whom the notes are for

phases:
  - name: issues
    agent: tracker
    action: find_issues
    sources:
      - name: closed
        filter: "is:done release:{{inputs.release}}"

  - name: commits
    commands:
      - run: git log --oneline --no-merges {{inputs.release}}

  - name: draft
    description: Its brief is in roles/draft.md
    agent: release-writer
    depends_on: [issues, commits]
    audience: "{{inputs.audience}}"
    style: {max_words: 300}

  - name: proofread
    type: team
    team: "@acme/docs-check"
    depends_on: [draft]
    args: {external: true}

  - name: approve
    type: gate
    agent: hug
    depends_on: [proofread]
    route_targets: [draft]
    max_iterations: 2
    review:
      reviewers: [{policy: any, channels: [admin]}]

  - name: announce
    agent: tracker
    depends_on: [approve, issues]
    action: cut_release
    release: "{{inputs.release}}"
