version: 1
org: acme
ignore: [fixtures]

library:
  wiki:
    description: The company's wiki
    url: https://wiki.example.com/mcp
    headers:
      Authorization: Bearer ${TOKEN}
    secrets:
      TOKEN: WIKI_TOKEN

settings:
  jira:
    base_url: https://example.atlassian.net
    email: bot@example.com
    api_token: {secret: JIRA_TOKEN}

servers:
  claude-code:
    wiki: {from: library}

realms:
  prod:
    name: Production
    access: restricted
    members: [alice]
    monthly_budget_usd: 500
    settings:
      link-counter:
        depth: 3

triggers:
  - name: every-night
    team: nightly
    kind: schedule
    cron: 0 2 * * *
    timezone: Europe/Paris
    realm: prod
