"""An MCP client for a coding agent that has only a shell. It logs each call and its sizes.

    mcp_relay.py DIR serve [OPTION ...]    runs `repro mcp OPTION ...` in DIR, until it is ended
    mcp_relay.py DIR tools                 prints the server's instructions and its tools
    mcp_relay.py DIR TOOL [NAME=VALUE ...]

A value is JSON or plain text, and `@FILE` stands for a file's text.
"""

import json
import os
import sys
import time
from contextlib import suppress
from multiprocessing.connection import Client, Listener
from pathlib import Path


async def serve(place, options):
    import anyio
    import mcp

    command = ["-c", "from repro_nb.ui.cli import main; main()", "mcp", *options]
    server = mcp.StdioServerParameters(
        command=sys.executable, args=command, env=dict(os.environ), cwd=place
    )
    async with mcp.Client(server) as client:
        listener = Listener(str(place / "relay.socket"))
        while True:
            with await anyio.to_thread.run_sync(listener.accept) as agent:
                tool, arguments = json.loads(agent.recv_bytes())
                text, refused = await answer(client, tool, arguments)
                sizes = {"sent": len(json.dumps(arguments)), "received": len(text)}
                entry = {"time": time.time(), "tool": tool, "refused": refused, **sizes}
                with (place / "calls.jsonl").open("a", encoding="utf-8") as log:
                    print(json.dumps(entry), file=log)
                with suppress(BrokenPipeError):
                    agent.send_bytes(text.encode())


async def answer(client, tool, arguments):
    tools = (await client.list_tools()).tools
    if tool == "tools":
        lines = (f"{t.name}: {t.description}\n{json.dumps(t.input_schema)}" for t in tools)
        return "\n\n".join([client.instructions, *lines]), False
    kinds = next((t.input_schema["properties"] for t in tools if t.name == tool), {})
    typed = {name: value(text, kinds.get(name, {})) for name, text in arguments.items()}
    result = await client.call_tool(tool, typed)
    return "\n".join(each.text for each in result.content), bool(result.is_error)


def value(text, schema):
    with suppress(ValueError):
        parsed = json.loads(text)
        return parsed if isinstance(parsed, str) or schema.get("type") != "string" else text
    return text


def expanded(text):
    return Path(text[1:]).read_text(encoding="utf-8") if text.startswith("@") else text


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    place, tool, *rest = Path(sys.argv[1]).absolute(), *sys.argv[2:]
    if tool == "serve":
        import anyio

        anyio.run(serve, place, rest)
    with Client(str(place / "relay.socket")) as relay:
        given = {name: expanded(text) for name, _, text in (each.partition("=") for each in rest)}
        relay.send_bytes(json.dumps([tool, given]).encode())
        print(relay.recv_bytes().decode())
