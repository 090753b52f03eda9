"""Let a model that has no API answer a build's prompts, as the reference release was made.

    python benchmarks/relay.py FOLDER serve PORT
    python benchmarks/relay.py FOLDER next LANE           wait for prompts, and print them
    python benchmarks/relay.py FOLDER answer LANE FILE    send answers, and print the next prompts

A set-up with `api_base: http://127.0.0.1:PORT/LANE` writes its prompts to that lane, and a key
`lane-X` adds `-X` to its name. Several model contexts can read a lane, each as LANE:NAME, until
they have seen their share. FILE is a Python literal: for each prompt's number, a dict where the
prompt has a schema, a text, or a list of `(tool, arguments)`. Nothing here changes an answer.
"""

import ast
import fcntl
import hashlib
import json
import select
import socket
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from math import ceil
from pathlib import Path

SHARED_FROM, SHEET, PRINTED, SHARE = 160, 85_000, 28_000, 900_000
"""In characters: text that is given once, one sheet, what is printed, what one context reads."""
PATIENCE, QUIET, LAST_WAIT = 540, 2, 20
AT_ONCE = {"writer-tasks": 3, "writer-creation": 3, "panel-tasks": 10}
"""Prompts on a sheet, where answers are long or each begins a long trial. Other lanes get 40."""


def compact(value):
    return json.dumps(value, ensure_ascii=False)


def digest(text):
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def put(path, text):
    (draft := path.with_name(f"{path.name}.draft")).write_text(text, "utf-8")
    draft.replace(path)


def read(path):
    return json.loads(path.read_text("utf-8"))


class Handler(BaseHTTPRequestHandler):
    numbering = threading.Lock()

    def log_message(self, *_):
        pass

    def _has_hung_up(self):
        is_ready = select.select([self.connection], [], [], 1)[0]
        return is_ready and not self.connection.recv(1, socket.MSG_PEEK)

    def _place(self, lane, text):
        """A build that is started again takes up the prompts that it left."""
        with self.numbering:
            for left in lane.glob("*.left"):
                if left.read_text() == digest(text):
                    left.unlink()
                    return left.with_suffix(".prompt")
            put(place := lane / f"{len(list(lane.glob('*.prompt'))) + 1}.prompt", text)
            return place

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        key = self.headers.get("authorization", "").partition("Bearer lane-")[2]
        lane = self.server.folder / "-".join(filter(None, [self.path.split("/")[1], key]))
        lane.mkdir(parents=True, exist_ok=True)
        place = self._place(lane, text := compact(body))
        while not place.with_suffix(".answer").exists():
            if self._has_hung_up():
                return put(place.with_suffix(".left"), digest(text))
        message = read(place.with_suffix(".answer"))
        ending = "tool_calls" if message.get("tool_calls") else "stop"
        choice = {"index": 0, "message": message, "finish_reason": ending}
        reply = {"id": place.stem, "object": "chat.completion", "created": 0, "choices": [choice]}
        data = compact(reply | {"model": body["model"]}).encode()
        self.send_response(200)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(data)))
        self.end_headers()
        return self.wfile.write(data)


def serve(folder, port):
    ThreadingHTTPServer.request_queue_size = 1024
    server = ThreadingHTTPServer(("127.0.0.1", int(port)), Handler)
    server.folder = folder
    server.serve_forever()


def open_prompts(lane):
    closed = {each.stem for each in lane.iterdir() if each.suffix in (".answer", ".left")}
    return sorted(int(each.stem) for each in lane.glob("*.prompt") if each.stem not in closed)


def parts_of(body):
    parts = []
    if tools := body.get("tools"):
        parts.append(("tools", "\n".join(compact(tool["function"]) for tool in tools)))
    if shape := body.get("response_format"):
        parts.append(("schema of the reply", compact(shape["json_schema"]["schema"])))
    for message in body["messages"]:
        calls = [compact(call["function"]) for call in message.get("tool_calls") or []]
        parts.append((message["role"], "\n".join([message.get("content") or "", *calls]).strip()))
    return parts


def beginnings_of(parts):
    return [digest(compact(parts[:end])) for end in range(len(parts) + 1)]


def shown(number, body, seen):
    """`seen` has what this context has read, and gets the rest."""

    def once(text, separators=("\n\n", "\n")):
        if len(text) < SHARED_FROM:
            return text
        if (first := seen.setdefault(digest(text), number)) != number:
            return f"<<as in {first}: {text[:48]!r}… ({len(text.splitlines())} lines)>>"
        if not separators:
            return text
        return separators[0].join(once(each, separators[1:]) for each in text.split(separators[0]))

    parts, out = parts_of(body), [f"\n===== prompt {number} ====="]
    beginnings = beginnings_of(parts)
    known = [end for end, key in enumerate(beginnings[:-1]) if key in seen]
    if start := known[-1] if known else 0:
        request = next(text for role, text in parts if role == "user")
        out.append(f"(goes on from prompt {seen[beginnings[start]]}: {request[:200]!r})")
    seen.setdefault(beginnings[-1], number)
    return "\n".join([*out, *(f"[{role}] {once(text)}" for role, text in parts[start:])])


def due(lane, reader, seen):
    """A conversation stays with the context that began it. Past its share, that begins no more."""
    others = {key for file in lane.glob("*.seen") if file.stem != reader for key in read(file)}
    begun, new = {}, {}
    for number in open_prompts(lane):
        body, claim = read(lane / f"{number}.prompt"), lane / f"{number}.claim"
        earlier = set(beginnings_of(parts_of(body))[:-1])
        if claim.exists() and (lane / f"{claim.read_text()}.seen").exists():
            begun |= {number: body} if claim.read_text() == reader else {}
        elif earlier & seen.keys():
            begun[number] = body
        elif not earlier & others and seen["characters"] <= SHARE:
            new[number] = body
    readers = len({reader, *(file.stem for file in lane.glob("*.seen"))})
    return [*begun.items(), *list(new.items())[: ceil(len(new) / readers)]][
        : AT_ONCE.get(lane.name, 40)
    ]


def show(folder, name):
    lane, _, reader = name.partition(":")
    (lane := folder / lane).mkdir(parents=True, exist_ok=True)
    memory, start = lane / f"{(reader := reader or 'a')}.seen", time.monotonic()
    seen, sheet = read(memory) if memory.exists() else {"characters": 0}, ""
    while not sheet:
        waited = time.monotonic() - start
        is_told = (lane / "DONE").exists() or (lane / f"{reader}.DONE").exists()
        if is_told or (seen["characters"] > SHARE and waited > LAST_WAIT):
            memory.unlink(missing_ok=True)
            return print("DONE: no more prompts will come to you. Stop here.")
        if waited > PATIENCE:
            return print("Nothing yet. Run next again.")
        time.sleep(QUIET)
        with (lane / "lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            for number, body in due(lane, reader, seen):
                if len(sheet) < SHEET:
                    sheet += shown(number, body, seen) + "\n"
                    put(lane / f"{number}.claim", reader)
            put(memory, compact(seen | {"characters": seen["characters"] + len(sheet)}))
    if len(sheet) < PRINTED:
        return print(sheet)
    for start in range(0, len(sheet), SHEET):
        put(page := lane / f"{reader}-sheet{start // SHEET}.txt", sheet[start : start + SHEET])
        print("The prompts are long. Read all of", page)
    return None


def message_of(number, answer):
    if not isinstance(answer, list):
        return {
            "role": "assistant",
            "content": answer if isinstance(answer, str) else compact(answer),
        }
    calls = [
        {
            "id": f"c{number}x{place}",
            "type": "function",
            "function": {"name": tool, "arguments": compact(arguments)},
        }
        for place, (tool, arguments) in enumerate(answer)
    ]
    return {"role": "assistant", "content": None, "tool_calls": calls}


def answer(folder, name, file):
    for number, given in ast.literal_eval(Path(file).read_text("utf-8")).items():
        place = folder / name.partition(":")[0] / f"{number}.answer"
        if place.with_suffix(".prompt").exists() and not place.exists():
            put(place, compact(message_of(number, given)))
    show(folder, name)


if __name__ == "__main__":
    actions = {("serve", 1): serve, ("next", 1): show, ("answer", 2): answer}
    if not (action := sys.argv[2:] and actions.get((sys.argv[2], len(sys.argv[3:])))):
        sys.exit(__doc__)
    action(Path(sys.argv[1]), *sys.argv[3:])
