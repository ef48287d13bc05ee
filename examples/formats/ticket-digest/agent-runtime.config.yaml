version: "1.0"
providers:
  inhouse:
    driver: openai-compatible
    baseURL: https://models.example.com/v1
    apiKey: {env: INHOUSE_MODELS_KEY}
models:
  everyday: {provider: inhouse, model: medium}
connections:
  helpdesk:
    driver: mcp
    url: https://helpdesk.example.com/mcp
    auth:
      type: bearer
      token: {env: HELPDESK_TOKEN}
    tools: [list_tickets, read_ticket, close_ticket]
    readTools: [list_tickets, read_ticket]
