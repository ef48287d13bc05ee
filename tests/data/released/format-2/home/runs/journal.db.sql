BEGIN TRANSACTION;
CREATE TABLE accounts (
    root_id TEXT NOT NULL REFERENCES runs ON DELETE CASCADE,
    label TEXT NOT NULL, account TEXT NOT NULL,
    PRIMARY KEY (root_id, label)
);
CREATE TABLE artifacts (
    root_id TEXT NOT NULL REFERENCES runs ON DELETE CASCADE, name TEXT NOT NULL, uri TEXT NOT NULL
);
INSERT INTO "artifacts" VALUES('569b5a1f-9548-4cca-a530-8a4e3c097009','build.log','artifact://b830ea3e-bd95-4568-8ff4-daf4eaa664fd/build.log');
CREATE TABLE commands (
    tx_id TEXT PRIMARY KEY, obeyed_at INTEGER NOT NULL, reply TEXT NOT NULL
);
INSERT INTO "commands" VALUES('14b251a5-40c6-4ec4-a535-5a2f2ad3e879',1798756075137,'{"status_code": 200, "body": {"ok": true}}');
CREATE TABLE phases (
    root_id TEXT NOT NULL REFERENCES runs ON DELETE CASCADE,
    run_id TEXT NOT NULL, name TEXT NOT NULL, state TEXT NOT NULL,
    PRIMARY KEY (root_id, run_id, name)
);
INSERT INTO "phases" VALUES('569b5a1f-9548-4cca-a530-8a4e3c097009','569b5a1f-9548-4cca-a530-8a4e3c097009','build','{"status": "done", "attempt": 1, "agent_version": "1.0.0", "output": {"text": "", "data": {"regions": ["north", "south"]}}, "error": "", "started_at": 1798756075162, "completed_at": 1798756075191, "nested_id": null, "former_id": null, "is_testing": false, "failures": 0, "is_excused": false, "is_rejected": false, "objection": null, "old_feedback": "", "is_sent_back": false, "routes": 0, "checks": [], "helper": null, "caller": null, "question": null, "checkpoint": null, "checkpoints_id": "fef27d7b-4442-402e-bb9c-9754a4d36a92", "remembered": {}, "messages": [], "unheard": {}}');
INSERT INTO "phases" VALUES('569b5a1f-9548-4cca-a530-8a4e3c097009','569b5a1f-9548-4cca-a530-8a4e3c097009','approve','{"status": "running", "attempt": 1, "agent_version": "1.1.0", "output": null, "error": "", "started_at": 1798756075192, "completed_at": null, "nested_id": null, "former_id": null, "is_testing": false, "failures": 0, "is_excused": false, "is_rejected": false, "objection": null, "old_feedback": "", "is_sent_back": false, "routes": 0, "checks": [], "helper": null, "caller": null, "question": {"kind": "review", "message": "Review the work before `approve`.", "route_targets": ["build"], "inputs": [], "id": "745d9799-1c54-456b-b8e8-dd814b308a01", "evidence": {}}, "checkpoint": null, "checkpoints_id": "62aa5dba-9d51-4327-95e4-5d722aad46a8", "remembered": {}, "messages": [], "unheard": {}}');
CREATE TABLE reports (
    id INTEGER PRIMARY KEY AUTOINCREMENT, root_id TEXT NOT NULL REFERENCES runs ON DELETE CASCADE,
    route TEXT NOT NULL, body TEXT NOT NULL, file TEXT, refusal TEXT
);
CREATE TABLE runs (
    id TEXT PRIMARY KEY, daemon_id TEXT NOT NULL, is_open INTEGER NOT NULL,
    is_cancel_wanted INTEGER NOT NULL DEFAULT 0, changed_at INTEGER NOT NULL, record TEXT NOT NULL
);
INSERT INTO "runs" VALUES('569b5a1f-9548-4cca-a530-8a4e3c097009','856d256a-8cf3-4743-8042-6d301e91d64a',1,0,1798756075254,'{"id": "569b5a1f-9548-4cca-a530-8a4e3c097009", "daemon_id": "856d256a-8cf3-4743-8042-6d301e91d64a", "origin": "hub", "is_reported": true, "lease_id": "cc1f49c5-4aea-4f34-a2e5-da6081b26a7e", "name": "ship-569b5a", "url": "http://127.0.0.1:40723/orgs/acme/runs/569b5a1f-9548-4cca-a530-8a4e3c097009/", "plan": {"format": 2, "features": ["budget", "conditions", "data_flow", "finally", "map", "retries", "shared_secrets"], "root": {"scope": "acme", "name": "ship", "version": "1.0.0", "rules_version": 2, "files": {"team.yml": "name: ship\nversion: 1.0.0\ninputs: [{name: target, type: select, choices: [staging, prod], default: staging}]\nbudget: {max_total_tokens: 1000}\nphases:\n  - name: build\n    retries: 1\n    commands:\n      - run: echo built >> build.log\n      - run: |\n          echo ''{\"regions\": [\"north\", \"south\"]}'' > \"$CLIQ_OUTPUT\"\n  - name: approve\n    type: gate\n    agent: hug\n    depends_on: [build]\n    review: {reviewers: [ada], artifacts: [build.log], on_timeout: wait}\n  - name: deploy\n    depends_on: [approve]\n    if: test {{phases.approve.status}} = done\n    commands:\n      - run: printf %s {{settings.agents.jira.api_token}} | wc -c\n      - run: printf %s {{secrets.DEPLOY_KEY}} | wc -c\n  - name: announce\n    type: map\n    over: \"{{phases.build.data.regions}}\"\n    team: \"@acme/announce\"\n    depends_on: [deploy]\n    args: {what: \"{{item}}\"}\nfinally:\n  - name: tidy\n    commands: [{run: \"echo it ended as {{run.state}}\"}]\n"}, "inputs": [{"name": "target", "type": "select", "required": false, "default": "staging", "choices": ["staging", "prod"], "label": "", "description": "", "help": "", "placeholder": "", "origin": "declared", "phase": null, "line": 3}], "agents": {"build": {"name": "exec", "version": "1.0.0", "agent_type": "exec", "pinned": false}, "approve": {"name": "hug", "version": "1.1.0", "agent_type": "gate", "pinned": false}, "deploy": {"name": "exec", "version": "1.0.0", "agent_type": "exec", "pinned": false}, "announce": {"name": "team", "version": "1.0.0", "agent_type": "meta", "pinned": false}, "tidy": {"name": "exec", "version": "1.0.0", "agent_type": "exec", "pinned": false}}, "nested": {"announce": "@acme/announce@1.0.0"}, "definition": {"name": "ship", "version": "1.0.0", "inputs": [{"name": "target", "type": "select", "choices": ["staging", "prod"], "default": "staging"}], "budget": {"max_total_tokens": 1000}, "phases": [{"name": "build", "retries": 1, "commands": [{"run": "echo built >> build.log"}, {"run": "echo ''{\"regions\": [\"north\", \"south\"]}'' > \"$CLIQ_OUTPUT\"\n"}]}, {"name": "approve", "type": "gate", "agent": "hug", "depends_on": ["build"], "review": {"reviewers": ["ada"], "artifacts": ["build.log"], "on_timeout": "wait"}}, {"name": "deploy", "depends_on": ["approve"], "if": "test {{phases.approve.status}} = done", "commands": [{"run": "printf %s {{settings.agents.jira.api_token}} | wc -c"}, {"run": "printf %s {{secrets.DEPLOY_KEY}} | wc -c"}]}, {"name": "announce", "type": "map", "over": "{{phases.build.data.regions}}", "team": "@acme/announce", "depends_on": ["deploy"], "args": {"what": "{{item}}"}}], "finally": [{"name": "tidy", "commands": [{"run": "echo it ended as {{run.state}}"}]}]}, "casts": [], "kept": {}, "checksums": {}, "handoffs": {}}, "teams": {"@acme/announce@1.0.0": {"scope": "acme", "name": "announce", "version": "1.0.0", "rules_version": 2, "files": {"team.yml": "name: announce\nversion: 1.0.0\ninputs: [{name: what, required: true}]\nphases:\n  - name: say\n    commands: [{run: \"echo announcing {{inputs.what}}\"}]\n"}, "inputs": [{"name": "what", "type": "text", "required": true, "default": null, "choices": [], "label": "", "description": "", "help": "", "placeholder": "", "origin": "declared", "phase": null, "line": 3}], "agents": {"say": {"name": "exec", "version": "1.0.0", "agent_type": "exec", "pinned": false}}, "nested": {}, "definition": {"name": "announce", "version": "1.0.0", "inputs": [{"name": "what", "required": true}], "phases": [{"name": "say", "commands": [{"run": "echo announcing {{inputs.what}}"}]}]}, "casts": [], "kept": {}, "checksums": {}, "handoffs": {}}}, "settings": {"jira.api_token": ["jira", "api_token"]}}, "inputs": {"target": "prod"}, "requirement": "", "workspace": "/tmp/tmpuzk42u5l/home/runs/569b5a1f-9548-4cca-a530-8a4e3c097009/workspace", "worktree": false, "ref": "", "budget": {"max_total_tokens": 1000}, "state": "awaiting_input", "error": "", "supplied": {}}');
CREATE TABLE usage (
    root_id TEXT NOT NULL REFERENCES runs ON DELETE CASCADE,
    run_id TEXT NOT NULL, phase TEXT NOT NULL, attempt INTEGER NOT NULL,
    outer_phase TEXT NOT NULL, usage TEXT NOT NULL,
    PRIMARY KEY (root_id, run_id, phase, attempt)
);
CREATE INDEX artifacts_by_run ON artifacts (root_id);
CREATE INDEX reports_by_run ON reports (root_id, refusal);
CREATE INDEX phases_by_run ON phases (run_id);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('reports',8);
COMMIT;
PRAGMA user_version = 3;
