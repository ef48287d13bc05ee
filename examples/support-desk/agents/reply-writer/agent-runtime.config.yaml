version: "1.0"
providers:
  own:
    driver: openai-compatible
    baseURL: {env: MODEL_URL}
    apiKey: {env: MODEL_KEY}
models:
  # The demo's model. Put the name of one that your server has.
  everyday: {provider: own, model: stand-in}
