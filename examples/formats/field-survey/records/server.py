"""An MCP server that searches earlier counts. It needs only Python."""

import json
import os
import sys
from pathlib import Path
from typing import Any

COUNTS = Path(os.environ.get("RECORDS_FILE") or Path(__file__).with_name("counts.csv"))
SEARCH = {
    "name": "search",
    "description": "Find the earlier counts of a site or a species.",
    "inputSchema": {"type": "object", "properties": {"text": {"type": "string"}}},
    "annotations": {"readOnlyHint": True},
}


def search(text: str) -> str:
    heading, *rows = COUNTS.read_text("utf-8").splitlines()
    return "\n".join([heading, *(row for row in rows if text.casefold() in row.casefold())])


def reply_to(call: dict[str, Any]) -> dict[str, Any]:
    match call["method"]:
        case "initialize":
            about = {
                "capabilities": {"tools": {}},
                "serverInfo": {"name": "records", "version": "1"},
            }
            return {"result": {"protocolVersion": "2025-06-18", **about}}
        case "tools/list":
            return {"result": {"tools": [SEARCH]}}
        case "tools/call":
            found = search(str(call["params"].get("arguments", {}).get("text", "")))
            return {"result": {"content": [{"type": "text", "text": found}]}}
    return {"error": {"code": -32601, "message": "Method not found"}}


for call in map(json.loads, sys.stdin):
    if "id" in call:
        print(json.dumps({"jsonrpc": "2.0", "id": call["id"], **reply_to(call)}), flush=True)
