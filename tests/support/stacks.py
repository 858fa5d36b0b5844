"""Both ways to run the product, as processes on loopback that can be killed and started again."""

import os
import secrets
import shutil
import signal
import subprocess
import sys
from abc import ABC, abstractmethod
from contextlib import contextmanager, suppress
from pathlib import Path

import psycopg2
import requests
import yaml

from tests.support.installation import ROOT, Installation, free_port, wait_for

DOCKER = ROOT / "docker"
SERVICES = yaml.safe_load((DOCKER / "compose.yaml").read_text())["services"]


class Process:
    """A command and its children, in a process group of their own."""

    def __init__(self, command, log, **options):
        self.command, self.log, self.options = [str(part) for part in command], log, options
        self.start()

    def start(self):
        with self.log.open("a") as out:
            self.running = subprocess.Popen(
                self.command, stdout=out, stderr=subprocess.STDOUT, start_new_session=True, **self.options
            )

    def stop(self, how=signal.SIGKILL):
        if self.running.returncode is None:
            os.killpg(self.running.pid, how)
            self.running.wait(30)

    def restart(self, how=signal.SIGKILL):
        self.stop(how)
        self.start()


class Stack(ABC):
    """The processes of one server, with its data in `disk` and its logs in `folder`."""

    def __init__(self, folder, disk):
        self.folder, self.disk, self.processes = folder, disk, {}
        self.laymaker = Installation(folder, "")
        self.laymaker.env["LAYMAKER_HOME"] = str(disk / "home")
        self.address, self.trusted = "", True

    @abstractmethod
    def start(self):
        """Start the processes, and set `address`."""

    @abstractmethod
    def kill_job_worker(self):
        """Kill the process that computes, and see that another takes its place."""

    def spawn(self, name, command, env=None, **options):
        options = {"env": self.laymaker.env | (env or {}), "cwd": self.folder} | options
        self.processes[name] = Process(command, self.folder / f"{name}.log", **options)

    def session(self):
        http = requests.Session()
        http.trust_env, http.verify = False, self.trusted
        return http

    def is_healthy(self, query=""):
        with suppress(OSError), self.session() as http:
            return http.get(f"{self.address}/healthz{query}", timeout=30).ok
        return False

    def logs(self):
        return {name: process.log.read_text() for name, process in self.processes.items()}

    def api(self, method, path, **options):
        with self.session() as http:
            headers = {"Authorization": f"Token {self.token}"}
            response = http.request(method, f"{self.address}/api/{path}/", headers=headers, timeout=1800, **options)
        assert response.ok, response.text
        return response.json()

    def upload(self, table):
        """Import a table into a new project, and return the dataset's ID."""
        project = self.api("POST", "projects", json={"name": "Trial"})
        return self.api("POST", f"projects/{project['id']}/datasets", files={"file": ("table.csv", table)})["id"]

    def simplify(self, dataset):
        """Start the simplifier and return its job's ID. It ranks by word frequency alone, which needs no model."""
        return self.api("POST", f"datasets/{dataset}/simplify", json={"alpha": 0})["id"]

    def open_study(self, dataset, **settings):
        study = f"studies/{self.api('POST', f'datasets/{dataset}/studies', json=settings)['id']}"
        self.api("POST", f"{study}/clear", json={"digest": self.api("GET", f"{study}/preview")["digest"]})
        return self.api("POST", f"{study}/open")

    def unfinished_jobs(self):
        return self.laymaker.query("SELECT id, state, error FROM annotations_job WHERE state != 'done'")

    @classmethod
    @contextmanager
    def running(cls, folder, disk=None, **options):
        """Start a stack, yield it once it answers, and kill its processes afterwards."""
        stack = cls(folder, disk or folder)
        # Its processes are in groups of their own, so they would outlive a run that is told to stop.
        earlier = signal.signal(signal.SIGTERM, signal.default_int_handler)
        try:
            stack.start(**options)
            stack.token = stack.laymaker.run("user", "token").stdout.strip()
            wait_for(stack.is_healthy)
            yield stack
        finally:
            for name, process in reversed(stack.processes.items()):
                process.stop(signal.SIGQUIT if name == "postgres" else signal.SIGKILL)
            signal.signal(signal.SIGTERM, earlier)


class Laptop(Stack):
    """`laymaker serve` on SQLite."""

    def start(self):
        if not self.laymaker.sqlite_file.exists():
            self.laymaker.copy_sqlite_template()
        port = free_port()
        self.address = f"http://127.0.0.1:{port}"
        self.spawn("web", [*self.laymaker.command, "serve", "--port", port])

    def kill_job_worker(self):
        """Kill the compute lane's worker, in whose place the server starts another."""
        threads = Path("/proc", str(self.processes["web"].running.pid), "task")
        children = [pid for each in threads.glob("*/children") for pid in each.read_text().split()]
        (worker,) = (pid for pid in children if b"compute" in Path("/proc", pid, "cmdline").read_bytes())
        os.kill(int(worker), signal.SIGKILL)


class Production(Stack):
    """The compose file's services, each with the command that it has there."""

    def start(self, compute_workers=1):
        web, proxy, redis = free_port(), free_port(), free_port()
        self.address, self.upstream = f"https://localhost:{proxy}", f"127.0.0.1:{web}"
        self.laymaker.env |= {
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "LAYMAKER_URL": self.address,
            "LAYMAKER_SECRET_KEY": secrets.token_hex(32),
            "LAYMAKER_BIND": self.upstream,
            "CELERY_BROKER_URL": f"redis://127.0.0.1:{redis}/0",
        }
        self.spawn("redis", [*SERVICES["redis"]["command"], "--bind", "127.0.0.1", "--port", redis])
        self._start_proxy()
        self._start_postgres()
        for name in ("web", "platform", "requests", "scheduler"):
            self.spawn(name, [DOCKER / "start", *SERVICES[name]["command"]])
        for number in range(compute_workers):
            self.spawn(f"compute-{number}", [DOCKER / "start", *SERVICES["compute"]["command"]])

    def _start_proxy(self):
        self.plain_port = free_port()
        settings = {
            "LAYMAKER_TLS": "internal",
            "LAYMAKER_PROXY_BIND": "127.0.0.1",
            "LAYMAKER_HTTP_PORT": str(self.plain_port),
            "LAYMAKER_UPSTREAM": self.upstream,
            **dict.fromkeys(("XDG_DATA_HOME", "XDG_CONFIG_HOME"), str(self.folder)),
        }
        self.spawn("proxy", ["caddy", "run", "--config", DOCKER / "Caddyfile"], settings)
        self.trusted = str(self.folder / "caddy/pki/authorities/local/root.crt")

    def _start_postgres(self):
        programs = Path(shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"))).parent
        cluster, port = self.disk / "cluster", free_port()
        cluster.mkdir(mode=0o700)
        # PostgreSQL refuses to run as root.
        account = {"user": "postgres", "cwd": "/"} if os.geteuid() == 0 else {}
        if account:
            shutil.chown(cluster, "postgres")
        choices = ["--username=laymaker", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync"]
        subprocess.run([programs / "initdb", "-D", cluster, *choices], check=True, stdout=subprocess.DEVNULL, **account)
        program, *options = SERVICES["postgres"]["command"]
        place = ["-D", cluster, "-h", "127.0.0.1", "-p", port, "-k", ""]
        self.spawn("postgres", [programs / program, *options, *place], **account)
        self.laymaker.env["DATABASE_URL"] = f"postgres://laymaker@127.0.0.1:{port}/postgres"
        wait_for(self._database_is_up)

    def _database_is_up(self):
        with suppress(psycopg2.OperationalError):
            return self.laymaker.query("SELECT 1")
        return False

    def restart_postgres(self):
        """Restart PostgreSQL as after a crash: SIGQUIT stops it with no checkpoint."""
        self.processes["postgres"].restart(signal.SIGQUIT)
        wait_for(self._database_is_up)

    def kill_job_worker(self):
        self.processes["compute-0"].restart()
