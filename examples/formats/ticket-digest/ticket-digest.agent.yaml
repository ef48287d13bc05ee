schemaVersion: "1.0"
id: ticket-digest
name: Ticket digest
description: Sums up a support queue's open tickets, and posts the digest once someone approves it.
model:
  ref: everyday
variables:
  - key: queue
    type: string
    requiresOverride: true
    description: The support queue to read.
  - key: post
    type: boolean
    value: true
    description: Whether to post the digest, or only write it.
connections:
  - ref: helpdesk
    alias: desk
    mode: read_write
    tools: [list_tickets, read_ticket, post_note]
limits:
  maxSteps: 10
steps:
  - id: list
    type: prompt
    prompt: List the ids of the open tickets in {{ queue }}, one on each line.
    tools: [desk__list_tickets]
    outputVariable: tickets
  - id: each
    type: loop
    loop: {source: tickets, delimiter: "\n", itemVariable: ticket, maxIterations: 50}
    outputVariable: notes
    steps:
      - id: read
        type: prompt
        prompt: Read ticket {{ ticket }}, and say in one sentence what the customer is waiting for.
        tools: [desk__read_ticket]
  - id: write
    type: prompt
    systemPrompt: You write for a team lead who has two minutes.
    prompt: "Group these by cause, the most urgent first: {{ notes }}"
    outputVariable: digest
    includeInFinalOutput: true
  - id: approve
    type: approval
    when: post
    prompt: Post this digest? {{ digest }}
  - id: send
    type: prompt
    when: post
    prompt: "Post this, word for word, as a note in {{ queue }}: {{ digest }}"
    tools: [desk__post_note]
