schemaVersion: "1.0"
id: reply-writer
name: Reply writer
description: Drafts a reply to a customer, and holds it until a person approves it.
model:
  ref: everyday
variables:
  - {key: customer, type: string, requiresOverride: true, description: The customer's name.}
  - {key: complaint, type: string, requiresOverride: true, description: What they wrote.}
  - {key: workaround, type: string, requiresOverride: true, description: What they can do for now.}
  - {key: reports, type: number, value: 1, description: How many tickets report this fault.}
steps:
  - id: draft
    name: Draft the reply
    type: prompt
    systemPrompt: You write replies to customers. Be brief, and promise no dates.
    prompt: |
      Customer: {{ customer }}
      Complaint: {{ complaint }}
      Workaround: {{ workaround }}
      Reports so far: {{ reports }}
    outputVariable: draft
    includeInFinalOutput: true
  - id: approve
    name: Approve the reply
    type: approval
    prompt: |
      Send this to {{ customer }}?

      {{ draft }}
