"""A loopback stand-in for Kubeflow's API, which keeps what it is sent."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlsplit


@contextmanager
def recording_kubeflow():
    """Gives its address and its state. A `refusal` there, a status and a message, answers POSTs."""
    state = {"recurringruns": [], "runs": [], "deletions": [], "refusal": None}
    state["healthz"] = {"tag_name": "2.18.0", "multi_user": False}

    class Handler(BaseHTTPRequestHandler):
        @property
        def last(self):
            return urlsplit(self.path).path.split("/")[-1]

        @property
        def query(self):
            return dict(parse_qsl(urlsplit(self.path).query))

        def answer(self, body, status=200):
            self.send_response(status)
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

        def do_GET(self):
            if self.last == "healthz":
                return self.answer(state["healthz"])
            page, jobs = int(self.query.get("page_token", 0)), state["recurringruns"]
            more = {"next_page_token": str(page + 1)} if jobs[page + 1 :] else {}  # one to a page
            experiments = [{"experiment_id": "e", "display_name": "weftscan"}]
            return self.answer(
                {"experiments": experiments, "recurringRuns": jobs[page:][:1], **more}
            )

        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if state["refusal"]:
                status, message = state["refusal"]
                return self.answer({"message": message}, status)
            body |= dict.fromkeys(("run_id", "recurring_run_id"), str(id(body)))
            state[self.last].append(body)
            return self.answer(body)

        def do_DELETE(self):
            jobs = state["recurringruns"]
            jobs[:] = [job for job in jobs if job["recurring_run_id"] != self.last]
            state["deletions"].append(self.query)
            self.answer({})

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", state
        finally:
            server.shutdown()
