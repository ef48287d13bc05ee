version: "1.0"
providers:
  inhouse:
    driver: openai-compatible
    baseURL: {env: INHOUSE_MODELS_URL}
    apiKey: {env: INHOUSE_MODELS_KEY}
models:
  everyday: {provider: inhouse, model: medium}
connections:
  helpdesk:
    driver: mcp
    url: {env: HELPDESK_URL}
    required: true
    auth:
      type: bearer
      token: {env: HELPDESK_TOKEN}
    mode: read_write
    tools: [list_tickets, read_ticket, post_note, close_ticket]
    readTools: [list_tickets, read_ticket]
