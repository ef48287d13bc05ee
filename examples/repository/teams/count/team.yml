name: site-count
version: 1.0.0
description: Counts the site's links.

phases:
  - name: count
    agent: link-counter
