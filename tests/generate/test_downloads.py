"""First-use downloads, from a loopback server that can drop the connection halfway."""

import hashlib
import io
import json
import os
import subprocess
import sys
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from clozebot.tools import ModelError
from clozebot.tools.generate import spacy_pipeline

PACKAGE = "spacy-model-en_core_web_lg-3.8.0-0.tar.bz2"


class Files(BaseHTTPRequestHandler):
    def do_HEAD(self):
        body = self.server.files.get(self.path.rpartition("/")[2])
        self.send_response(404 if body is None else 200)
        self.send_header("Content-Length", str(len(body or b"")))
        self.send_header("ETag", hashlib.sha256(body or b"").hexdigest())
        self.send_header("X-Repo-Commit", "a" * 40)
        self.end_headers()
        return body or b""

    def do_GET(self):
        body = self.do_HEAD()
        self.wfile.write(body[: len(body) // 2] if self.server.drops and len(body) > 1000 else body)

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Files) as running:
        running.url, running.files, running.drops = f"http://127.0.0.1:{running.server_port}", {}, False
        threading.Thread(target=running.serve_forever, args=[0.01], daemon=True).start()
        yield running
        running.shutdown()


@pytest.fixture
def channel(server, monkeypatch):
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w:bz2") as tar:
        entry = tarfile.TarInfo("site-packages/en_core_web_lg/en_core_web_lg-3.8.0/vectors")
        entry.size = 50_000
        tar.addfile(entry, io.BytesIO(os.urandom(entry.size)))
    data = archive.getvalue()
    record = {"name": "spacy-model-en_core_web_lg", "version": "3.8.0", "build": "0", "build_number": 0}
    record |= {"subdir": "noarch", "size": len(data), "sha256": hashlib.sha256(data).hexdigest()}
    server.files = {PACKAGE: data, "repodata.json": json.dumps({"packages": {PACKAGE: record}}).encode()}
    monkeypatch.setattr(spacy_pipeline, "CHANNEL", f"{server.url}/channel")
    return server


def leftovers(folder):
    return [path.name for path in folder.rglob("*") if path.is_file() and path.suffix not in (".lock", ".TAG")]


async def test_the_pipeline_is_fetched_once_with_progress_even_inside_an_event_loop(channel, tmp_path):
    shares = []
    folder = spacy_pipeline.fetch_pipeline(tmp_path, lambda _, done: shares.append(done))
    assert leftovers(tmp_path) == ["vectors"] and shares[-1] == 1
    channel.files = {}
    assert spacy_pipeline.fetch_pipeline(tmp_path) == folder


@pytest.mark.parametrize("fault", ["dropped", "missing", "altered"])
def test_a_failed_pipeline_download_says_what_to_do_and_leaves_nothing(channel, tmp_path, fault):
    channel.drops = fault == "dropped"
    if fault == "missing":
        del channel.files[PACKAGE]
    if fault == "altered":
        channel.files["repodata.json"] = channel.files["repodata.json"].replace(
            hashlib.sha256(channel.files[PACKAGE]).hexdigest().encode(), b"0" * 64
        )
    with pytest.raises(ModelError, match="try again"):
        spacy_pipeline.fetch_pipeline(tmp_path)
    assert leftovers(tmp_path) == []


def test_a_dropped_model_download_says_what_to_do_and_leaves_nothing(server, tmp_path):
    server.files, server.drops = {"config.json": b" " * 50_000}, True
    code = """
import time
from clozebot.tools import ModelError
from clozebot.tools.mlm.files import fetch_model
time.sleep = lambda seconds: None
try:
    fetch_model("tests/tiny")
except ModelError as error:
    print(error)
"""
    env = os.environ | {"HF_ENDPOINT": server.url, "HF_HUB_CACHE": str(tmp_path / "hub"), "HF_HUB_OFFLINE": "0"}
    done = subprocess.run([sys.executable, "-c", code], env=env, capture_output=True, text=True, check=True)
    assert "Could not download tests/tiny" in done.stdout and "try again" in done.stdout
    assert set(leftovers(tmp_path / "hub")) <= {"main"}  # which commit the branch points to
