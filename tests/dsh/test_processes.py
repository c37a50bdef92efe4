"""Real processes, with the command lines that DSH has."""

import json
import os
import subprocess
import sys
from contextlib import ExitStack
from types import SimpleNamespace

import psutil
import pytest

from bridge.dsh import processes
from bridge.dsh.layout import Home, Roots
from tests.rig.plugin import REPOSITORY
from tests.support.node import NODE

WAIT = "console.log(process.pid); process.stdin.resume()"
LOADS_TS = """
const load = "(url, context, next) => next(url, { ...context, format: 'commonjs' })"
if (require('worker_threads').isMainThread)
  require('module').register(`data:text/javascript,export const load = ${load}`)
"""
SOURCE, BUILT = "apps/cli/src/bin.ts", "apps/cli/lib/bin.js"
DESKTOP_HOST = "node_modules/@deepseek-ai/dsh-desktop-host/lib/index.js"
USER, STRANGER, TEAM = 54321, 54322, 54323

needs_root = pytest.mark.skipif(
    sys.platform != "linux" or os.geteuid() != 0, reason="starts processes as other users"
)


class Machine:
    """A checkout of DSH and a home. Of all processes, only those started here are seen."""

    def __init__(self, root, stack):
        self.root, self.home, self.pids, self._stack = root, root / "home", [], stack
        self.home.mkdir()
        for name in (SOURCE, BUILT, DESKTOP_HOST, "bin/dsh", "server.js", "tsx/cli.js"):
            self.write(name, WAIT)
        self.write("hook.js", LOADS_TS)
        self.write("apps/cli/package.json", json.dumps({"name": "@deepseek-ai/dsh"}))

    def write(self, name, text):
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_text(text)

    def start(self, *command, cwd=".", **variables):
        env = os.environ | {"DSH_HOME": str(self.home)} | variables
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        process = subprocess.Popen(command, cwd=self.root / cwd, env=env, **pipes)
        self._stack.enter_context(process)  # it ends with its input
        self.pids += {process.pid, int(process.stdout.readline())}
        return process

    def node(self, *arguments, **options):
        return self.start(NODE, *arguments, **options)

    def dsh(self, **options):
        """The command of DSH's wheel. A virtual environment's Python can be a mere launcher."""
        self.write("dsh", "import os; print(os.getpid(), flush=True); os.read(0, 1)")
        return self.start(sys._base_executable, self.root / "dsh", **options)

    def refusal(self, **options):
        found = processes.dsh_process(Home(Roots(str(self.home))), **options)
        return found and (found.code, found.details["pid"])


@pytest.fixture
def machine(tmp_path, monkeypatch):
    with ExitStack() as stack:
        made = Machine(tmp_path, stack)
        monkeypatch.setattr(psutil, "pids", lambda: made.pids)
        monkeypatch.setattr(psutil, "_LOWEST_PID", 0)
        yield made


@pytest.fixture
def deny(monkeypatch):
    def denied(process):
        raise psutil.AccessDenied(process.pid)

    return lambda *names: [monkeypatch.setattr(psutil.Process, name, denied) for name in names]


@pytest.mark.parametrize(
    ("cwd", "arguments"),
    [
        (".", ["--import", "./hook.js", SOURCE, "web"]),
        (".", ["--require", "./hook.js", "--import", "./hook.js", SOURCE]),
        (".", ["--disable-warning", "DEP0040", "--no-deprecation", BUILT]),
        (".", ["tsx/cli.js", "watch", SOURCE]),
        ("apps/cli", ["lib/bin.js"]),
        (".", ["-r", "./hook.js", "bin/dsh"]),
        (".", ["--expose-internals", DESKTOP_HOST, "runtime", "profile"]),
    ],
)
def test_dsh_is_found_however_node_runs_it(machine, cwd, arguments):
    machine.node(*arguments, cwd=cwd, DSH_HOME=str(machine.root))
    assert machine.refusal() is None
    dsh = machine.node(*arguments, cwd=cwd)
    assert machine.refusal() == ("home/shared", dsh.pid)


def test_what_only_resembles_dsh_is_passed_over(machine):
    machine.write("apps/cli/package.json", json.dumps({"name": "another-tool"}))
    machine.node(SOURCE)
    machine.node("--no-warnings", "server.js", "--root", "bin/dsh", "deepseek-harness")
    assert machine.refusal() is None


@pytest.mark.parametrize(
    "command",
    [
        ["C:\\nodejs\\node.exe", "--import", "tsx/esm", "Q:\\dsh\\apps\\cli\\src\\bin.ts"],
        ["/dsh/Electron.app/Contents/MacOS/Electron", "--expose-internals", f"/a/{DESKTOP_HOST}"],
        ["C:\\Apps\\DeepSeek Harness.exe", "--expose-internals", f"C:\\Apps\\{DESKTOP_HOST}"],
        ["C:\\runtime\\deepseek-harness-sdk-runtime-win-x64.exe", "--profile", "web"],
    ],
)
def test_the_command_lines_of_other_systems_are_known(command, tmp_path):
    assert processes._is_dsh(SimpleNamespace(cmdline=lambda: command, cwd=lambda: tmp_path))


@pytest.mark.parametrize("named", ["", "~/.dsh", ".dsh"])
def test_the_home_is_worked_out_as_dsh_does(machine, named):
    machine.home = machine.home.rename(machine.root / ".dsh")
    dsh = machine.dsh(DSH_HOME=named, HOME=str(machine.root), USERPROFILE=str(machine.root))
    assert machine.refusal() == ("home/shared", dsh.pid)


@pytest.mark.parametrize("names_it", [True, False])
def test_a_child_of_dsh_counts_only_if_it_names_the_home(machine, names_it):
    """Desktop can give its host a home that it lacks itself. Other children are given none."""
    machine.home = machine.home.rename(machine.root / ".dsh")
    machine.write("child/dsh", "import os; print(os.getpid(), flush=True); os.read(0, 1)")
    named = {"DSH_HOME": str(machine.home) if names_it else ""}
    run = f"subprocess.run([sys.executable, 'child/dsh'], env=os.environ | {named})"
    machine.write("dsh", f"import os, subprocess, sys; {run}")
    folders = dict.fromkeys(("DSH_HOME", "HOME", "USERPROFILE"), str(machine.root))
    parent = machine.start(sys._base_executable, "dsh", **folders)
    (child,) = set(machine.pids) - {parent.pid}
    assert machine.refusal() == (("home/shared", child) if names_it else None)


@pytest.mark.parametrize("hidden", ["environ", "cwd"])
def test_a_dsh_whose_home_is_hidden_may_use_this_one(machine, deny, hidden):
    dsh = machine.dsh(DSH_HOME="elsewhere")
    assert machine.refusal() is None
    deny(hidden)
    assert machine.refusal() == ("home/maybe-shared", dsh.pid)


def test_a_dsh_that_is_certain_is_named_before_one_in_doubt(machine, deny):
    machine.dsh(DSH_HOME="elsewhere")
    certain = machine.dsh()
    deny("cwd")
    assert machine.refusal() == ("home/shared", certain.pid)


def test_a_hidden_command_line_counts_only_under_a_name_that_fits(machine, deny, monkeypatch):
    process = machine.dsh()
    deny("cmdline", "environ", "cwd")
    assert machine.refusal() is None
    for name in ("node", "node.exe", "DeepSeek Harness.exe"):
        monkeypatch.setattr(psutil.Process, "name", lambda _, name=name: name)
        assert machine.refusal() == ("home/maybe-shared", process.pid)


@pytest.mark.parametrize("is_reaped", [True, False])
def test_a_dsh_that_ends_while_it_is_asked_is_gone(machine, monkeypatch, is_reaped):
    dsh = machine.dsh()

    def ends(process):
        dsh.kill()
        if is_reaped or not hasattr(os, "waitid"):
            dsh.wait()
        else:
            os.waitid(os.P_PID, dsh.pid, os.WEXITED | os.WNOWAIT)
        raise psutil.AccessDenied(process.pid)

    monkeypatch.setattr(psutil.Process, "environ", ends)
    assert machine.refusal() is None
    assert machine.refusal() is None


@pytest.mark.skipif(sys.platform != "win32", reason="Windows hides a process's user")
@pytest.mark.parametrize(
    ("name", "logged_on", "counts"),
    [
        ("node.exe", [], False),
        ("DeepSeek Harness.exe", [], True),
        ("DeepSeek Harness.exe", ["someone-else"], False),
    ],
)
def test_a_process_of_another_logon(machine, deny, monkeypatch, name, logged_on, counts):
    process = machine.dsh()
    deny("cmdline", "environ", "cwd", "parent")

    def username(asked):
        if asked.pid != os.getpid():
            raise psutil.AccessDenied(asked.pid)
        return "PC\\me"

    users = [SimpleNamespace(name=each) for each in ("me", *logged_on)]
    monkeypatch.setattr(psutil, "users", lambda: users)
    monkeypatch.setattr(psutil.Process, "username", username)
    monkeypatch.setattr(psutil.Process, "name", lambda _: name)
    assert machine.refusal() == (("home/maybe-shared", process.pid) if counts else None)


def become(uid, gid):
    """Afterwards the kernel hides the process's environment from everyone but root."""
    return f"os.setgroups([]); os.setgid({gid}); os.setuid({uid})"


def seen_by_the_user(machine, *, as_on_macos=False):
    """The code of the refusal. macOS hides the command lines of other users too."""
    program = f"""
import grp, os, pwd, psutil
from bridge.dsh.layout import Home, Roots
from bridge.dsh.processes import dsh_process
def denied(process):
    raise psutil.AccessDenied(process.pid)
if {as_on_macos}:
    psutil.Process.cmdline, psutil.Process.name = denied, lambda _: "node"
psutil.pids, psutil._LOWEST_PID = lambda: {machine.pids}, 0
home = Home(Roots("/proc/self/fd/%d" % os.open({str(machine.home)!r}, os.O_RDONLY)))
{become(USER, USER)}
print(getattr(dsh_process(home), "code", ""))
"""
    return subprocess.check_output([sys.executable, "-c", program], cwd=REPOSITORY, text=True)


@needs_root
@pytest.mark.parametrize(
    ("uid", "gid", "mode", "counts"),
    [
        (USER, USER, 0o700, True),
        (0, 0, 0o700, True),
        (STRANGER, STRANGER, 0o775, False),
        (STRANGER, TEAM, 0o755, False),
        (STRANGER, TEAM, 0o775, True),
        (STRANGER, STRANGER, 0o777, True),
    ],
)
def test_a_dsh_that_the_kernel_hides_counts_if_it_can_write_here(machine, uid, gid, mode, counts):
    os.chown(machine.home, USER, TEAM)
    machine.home.chmod(mode)
    wait = "print(os.getpid(), flush=True); os.read(0, 1)"
    machine.write("dsh", f"import os; {become(uid, gid)}; {wait}")
    machine.start(sys.executable, "dsh")
    assert seen_by_the_user(machine).strip() == ("home/maybe-shared" if counts else "")


@needs_root
@pytest.mark.parametrize("starter", [0, USER])
def test_roots_node_counts_only_if_the_user_started_it(machine, starter):
    os.chown(machine.home, USER, USER)
    as_root = "os.setuid(0); print(os.getpid(), flush=True); os.read(0, 1)"
    sudo = f"import os\nos.setreuid({starter}, 0)\nif os.fork(): os.wait()\nelse: {as_root}"
    machine.pids.remove(machine.start(sys.executable, "-c", sudo).pid)
    expected = "home/maybe-shared" if starter == USER else ""
    assert seen_by_the_user(machine, as_on_macos=True).strip() == expected


def test_a_process_that_hides_its_home_only_as_it_starts_is_no_doubt(machine, monkeypatch):
    machine.dsh()
    answers = iter([{}, {"DSH_HOME": str(machine.root)}])
    monkeypatch.setattr(psutil.Process, "environ", lambda process: next(answers))
    assert machine.refusal() is None
