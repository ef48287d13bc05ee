version: "1.0"
providers:
  inhouse:
    driver: openai-compatible
    baseURL: {env: MODELS_URL}
    apiKey: {env: MODELS_KEY}
    headers: {X-Team: {env: TEAM}}
    includeUsage: true
  spare: {driver: openai, baseURL: "https://spare.example/literal-1", apiKey: {env: SPARE_KEY}}
models:
  everyday:
    provider: inhouse
    model: medium
    options: {user: literal-2}
    capabilities: {tools: true, structuredOutput: true, maxOutputTokens: 256}
  brief: {provider: groq, model: small, capabilities: {maxOutputTokens: 128}}
connections:
  index:
    driver: mcp
    url: https://index.example/mcp?key=literal-3
    auth: {type: bearer, token: {env: INDEX_TOKEN}}
    tools: [find, file]
    readTools: [find]
    toolIntegrity:
      digests: {find: "sha256:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"}
      onFailure: exclude
  post:
    driver: mcp
    url: {env: POST_URL}
    auth: {type: client_credentials, clientId: {env: POST_ID}, clientSecret: {env: POST_SECRET}, scopes: [send]}
    mode: read_write
    tools: [send]
  unbound: {driver: mcp, url: {env: UNBOUND_URL}, tools: [a], readTools: [a], required: true}
workspaces:
  shelf: {driver: local, root: {env: SHELF}, mode: read_write, include: ["*.md"], maxFiles: 9, attach: never}
  attic: {driver: local, root: /literal-4}
  lent: {driver: host, mode: read}
sandbox:
  driver: docker
  image: literal-5
  allowedImages: [literal-5]
  binds: [/usr]
  helper: {command: [python3], source: {path: helper.py}}
  limits: {memoryMb: 256, cpuCount: 0.5, commandTimeoutMs: 1000, maxCommandTimeoutMs: 2000}
  commands:
    count: {description: Counts, argv: [wc, literal-6, "{file}"], inputs: ["*.md"], workspaces: [shelf], modes: [read_write]}
    search:
      program: grep
      args: {maxCount: 3, allowPatterns: ['^\p{L}+$'], denyPatterns: [^-]}
      timeoutMs: 500
  shell: {enabled: true, program: [sh, -c], timeoutMs: 100, modes: [read]}
  allowedEnvironment: [LANG]
messages:
  signing: {activeKeyId: one, keys: {one: {env: SIGNING}}, require: false}
  media: {maxInlineBytes: 1000}
  limits: {maxSuppliedMessages: 50, maxSuppliedBytes: 9000}
