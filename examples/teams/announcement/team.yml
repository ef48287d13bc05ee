name: announcement
version: 1.0.0
description: Drafts an announcement, and holds it until a person has approved it.
tags: [release]

inputs:
  - name: news
    type: textarea
    default: Lantern 2.0 is out.
    description: What there is to announce

phases:
  - name: draft
    commands:
      - run: printf '# News\n\n%s\n' {{inputs.news}} | tee announcement.md

  - name: approve
    type: gate
    agent: hug
    depends_on: [draft]
    review:
      message: Is this ready to go out?
      reviewers: [] # whoever started the run, or an admin
      artifacts: [announcement.md]

  - name: publish
    depends_on: [approve]
    commands:
      - run: mkdir -p published && cp -v announcement.md published/
