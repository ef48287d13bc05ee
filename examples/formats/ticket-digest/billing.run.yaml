schemaVersion: "1.0"
agent:
  ref: ticket-digest.agent.yaml
variables:
  - {key: queue, value: billing}
  - {key: post, value: false}
