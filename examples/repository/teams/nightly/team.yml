name: nightly
version: 1.0.0
description: What runs every night.

phases:
  - name: links
    type: team
    team: "@acme/site-count"
