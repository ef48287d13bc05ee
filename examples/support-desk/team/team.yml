name: support-reply
version: 1.0.0
description: Diagnoses a support ticket, remembers the fault, and sends a reply once you approve it.
tags: [example, support]

inputs:
  - name: ticket
    required: true
    description: The ticket's number in Zendesk

budget: {max_cost_usd: 0.50}

phases:
  - name: read
    description: A Cliq connector fetches the ticket.
    agent: zendesk
    action: get_ticket
    sources:
      - {name: ticket, ref: "{{inputs.ticket}}"}

  # It gets the ticket as its upstream. Its root expert's signature gives the phase's data.
  - name: diagnose
    description: A CLIO blueprint asks two experts what is wrong.
    agent: ticket-diagnosis
    depends_on: [read]
    role: Find out what is wrong for this customer.

  - name: remember
    description: A Cendriix agent looks the fault up in Cortex, and hands off if it is new.
    agent: known-issues
    depends_on: [diagnose]
    inputs:
      ticket: "{{phases.read.data.ticket.id}}"
      fault: "{{phases.diagnose.data.fault}}"
      diagnosis: "{{phases.diagnose.text}}"

  - name: reply
    description: A Clear Ideas agent drafts the reply, and waits for your approval.
    agent: reply-writer
    depends_on: [remember]
    variables:
      customer: "{{phases.read.data.ticket.requester}}"
      complaint: "{{phases.read.data.ticket.description}}"
      workaround: "{{phases.remember.data.workaround}}"
      reports: "{{phases.remember.data.reports}}"

  - name: send
    description: The connector posts what you approved.
    agent: zendesk
    depends_on: [reply]
    action: add_comment
    target_entries:
      - {name: reply, ref: "{{inputs.ticket}}", text: "{{phases.reply.data.draft}}", public: true}
