schemaVersion: "1.0"
agent: {ref: agent.yaml}
runId: talk
variables: [{key: topic, value: maps}]
execution: {mode: parallel, maxConcurrency: 2}
budget: {maxTotalTokens: 900}
messages:
  - role: user
    content: We spoke of maps.
    metadata:
      agentRuntime:
        messages: {kind: summary, replaces: 4, turns: 2, sequence: 1, strategy: prune}
  - role: assistant
    metadata: {}
    content:
      - {type: text, text: Here is one.}
      - {type: json, value: 1}
      - {type: image, data: AAAA, mediaType: image/png}
      - {type: file, name: map, artifact: {id: a, name: map, mediaType: text/plain, size: 1}}
messagesSignature: {version: "1", algorithm: HMAC-SHA256, keyId: one, count: 2, value: c2ln}
