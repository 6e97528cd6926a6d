"""A model server that answers at once, in a process of its own. It prints its port.

A task that says READ_TWICE or EDIT gets tool calls first. The answer is the time at which the
request was heard, so a run note shows how late its run was.
"""

import asyncio
import json
import time

from tests.support.model import call, say

READ_TWICE = "Read the plan twice."
EDIT = "Stamp the note: "


def answer(request):
    messages = request["messages"]
    results = sum(message["role"] == "tool" for message in messages)
    if READ_TWICE in messages[1]["content"] and results < 2:
        return call("read_note", path=f"Plan {results}.md")
    if (path := messages[1]["content"].partition(EDIT)[2]) and not results:
        return call("set_property", path=path, name="stamp", value=time.time_ns())
    return say(f"Heard at {time.time()}")


class Connection(asyncio.Protocol):
    def connection_made(self, transport):
        self.transport, self.received = transport, b""

    def data_received(self, data):
        self.received += data
        head, whole, body = self.received.partition(b"\r\n\r\n")
        if whole and len(body) >= int(head.lower().split(b"content-length:")[1].split()[0]):
            said = answer(json.loads(body)) | {"object": "chat.completion", "model": "some-model"}
            said["usage"]["total_tokens"] = 1100
            self.received, reply = b"", json.dumps(said).encode()
            self.transport.write(
                b"HTTP/1.1 200 OK\r\ncontent-type: application/json\r\n"
                b"content-length: %d\r\n\r\n%b" % (len(reply), reply)
            )


async def main():
    server = await asyncio.get_running_loop().create_server(Connection, "127.0.0.1", 0)
    print(server.sockets[0].getsockname()[1], flush=True)
    await server.serve_forever()


if __name__ == "__main__":
    asyncio.run(main())
