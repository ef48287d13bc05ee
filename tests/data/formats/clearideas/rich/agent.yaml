# Uses nearly every field of Agent Runtime 0.9.0.
schemaVersion: "1.0"
id: archivist
name: Archivist
description: Answers questions from an archive.
model: {ref: everyday, options: {temperature: 0}}
variables:
  - {key: topic, type: string, value: tea, requiresOverride: true, description: What to look up}
  - {key: depth, type: number, value: 2}
  - {key: filter, type: json, value: {year: 1900}, metadata: {}}
connections:
  - {ref: index, alias: cards, tools: [find], mode: read, required: true}
  - {ref: post}
  - {ref: gone, required: false}
workspaces:
  - {ref: shelf, alias: books, tools: [read_file, write_file, count], mode: read_write, required: true}
messages:
  required: false
  description: The talk so far
  maxMessages: 20
  maxBytes: 4096
  requireSignature: false
  context: {strategy: prune}
  markers: {summary: Earlier, note: Note}
policies:
  context:
    strategy: summarize-or-prune
    summarizer:
      model: {ref: brief}
      systemPrompt: Be brief.
      prompt: Sum up.
      prompts: {input: a, transcript: b, toolResult: c, messages: d}
      maxOutputTokens: 100
      summaryShare: 0.5
      minSummaryBytes: 300
      maxSummaryBytes: 900
      chunkBytes: 2048
      maxCalls: 3
      maxPasses: 2
    trigger: {inputBytes: 9000, inputTokens: 3000, contextRatio: 0.8, toolRounds: 4}
    retain: {recentToolRounds: 0}
    reduceTo: 0.5
    openingShare: 0.5
    maxCompactions: 2
    overflowRetries: 1
    maxToolResultBytes: 500
    toolResultShare: 0.3
    variables:
      filter.year: {keep: true, strategy: fail, maxBytes: 10}
  toolCallLimit: finalize
  modelRetry: {maxAttempts: 2, initialDelayMs: 0, maxDelayMs: 10}
  outputRepair: {maxAttempts: 0}
  onError: fail
limits: {maxSteps: 20, maxMessagesPerPrompt: 9, maxInputBytes: 90000}
steps:
  - id: reply
    type: prompt
    history: {last: 3, summary: true, insert: true, media: latest}
    tools: [cards__find, books__count]
    outputSchema: {type: object}
    maxOutputTokens: 200
    outputVariable: answer
    policies: {toolCallLimit: fail}
  - id: each
    type: loop
    when: depth > 1
    history: all
    loop: {source: answer, itemVariable: card.text, goal: index > 2, outputMode: final, maxIterations: 3}
    steps:
      - id: judge
        type: prompt
        model: {provider: gemini, model: flash}
        messages:
          - {role: user, content: [{type: text, text: "{{ card.text }} {{ messages }}"}]}
      - {id: tally, type: code, language: python, code: pass, workspaces: [books], sandbox: run}
  - {id: ask, type: approval, prompt: Good?, action: pause, onReject: continue, policies: {onError: continue}}
  - id: again
    type: sub-run
    variableMappings: {topic: answer}
    manifest:
      schemaVersion: "1.0"
      variables: [{key: topic, type: object}]
      steps: [{id: echo, type: prompt, prompt: "{{ topic }}", model: {ref: everyday}}]
