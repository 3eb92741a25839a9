"""Small HTTP servers on loopback."""

import base64
import hashlib
import json
import re
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import unquote, urlsplit

from huggingface_hub import ModelCard

DATASET_TYPE = re.compile(r"(?:[\w-]+/)?[\w.-]+", re.ASCII)


class Handler(BaseHTTPRequestHandler):
    def reply(self, body, status=200, **headers):
        if not isinstance(body, bytes):
            body, headers = json.dumps(body).encode(), {"Content_Type": "application/json"} | headers
        self.send_response(status)
        for name, value in ({"Content_Length": len(body)} | headers).items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def log_message(self, *_):
        pass

    def do_GET(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        with suppress(ConnectionError):
            self.server.respond(self)

    do_HEAD = do_POST = do_GET  # noqa: N815


@contextmanager
def serve(respond):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.respond = respond
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


class StandInHub:
    """As much of the Hub's API as it takes to push a repository and to load it again."""

    def __init__(self):
        self.files = {}
        self.private = {}
        self.pull_requests = []
        self.read_only = set()

    def __call__(self, request):
        path = unquote(urlsplit(request.path).path)
        if path == "/api/repos/create":
            asked = json.loads(request.body)
            name = f"{asked.get('organization') or 'me'}/{asked['name']}"
            self.files.setdefault(name, {})
            self.private.setdefault(name, bool(asked.get("private")) or asked.get("visibility") == "private")
            return request.reply({"url": f"http://{request.headers['Host']}/{name}"})
        if path == "/api/validate-yaml":
            types = [
                result.dataset_type for result in ModelCard(json.loads(request.body)["content"]).data.eval_results or []
            ]
            errors = [{"message": f"bad dataset.type {t}"} for t in types if not DATASET_TYPE.fullmatch(t)]
            return request.reply({"errors": errors}, 400 if errors else 200)
        match = re.fullmatch(r"(?:/api/(?:models|datasets)|/datasets)?/([^/]+/[^/]+)(?:/([\w-]+)/[^/]+/?(.*))?", path)
        if not match or match[1] not in self.files:
            return request.reply({}, 404, X_Error_Code="RepoNotFound")
        name, action, file = match.groups()
        files = self.files[name]
        commit = hashlib.sha1(repr(sorted(files.items())).encode()).hexdigest()
        if action == "auth-check" and name in self.read_only:
            return request.reply({}, 403)
        if action == "preupload":
            asked = json.loads(request.body)["files"]
            return request.reply({"files": [f | {"uploadMode": "regular", "shouldIgnore": False} for f in asked]})
        if action == "commit":
            if "create_pr" in request.path:
                self.pull_requests.append(files := {})
            for line in map(json.loads, request.body.splitlines()):
                if line["key"] == "file":
                    files[line["value"]["path"]] = base64.b64decode(line["value"]["content"])
            url = f"http://{request.headers['Host']}/{name}"
            links = {"commitUrl": f"{url}/commit/1", "pullRequestUrl": f"{url}/discussions/1"}
            return request.reply(links | {"commitOid": commit})
        listing = [{"type": "file", "path": p, "size": len(b), "oid": "0"} for p, b in files.items()]
        if action == "tree" and not file:
            return request.reply(listing)
        if action == "paths-info":
            return request.reply([entry for entry in listing if entry["path"].encode() in request.body])
        if action == "resolve" and file in files:
            return request.reply(files[file], X_Repo_Commit=commit, ETag=hashlib.sha1(files[file]).hexdigest())
        if action in ("resolve", "tree"):
            return request.reply({}, 404, X_Error_Code="EntryNotFound", X_Repo_Commit=commit)
        return request.reply({"id": name, "sha": commit, "siblings": [{"rfilename": p} for p in files]})
