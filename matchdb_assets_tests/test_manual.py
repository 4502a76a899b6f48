"""The manual's examples, run in each page's order on the generated sample."""

import importlib
import pkgutil
import re
import shlex
import shutil
import socket
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

from matchdb_assets import api, cli, sample
from matchdb_assets.lists import read_list, write_list
from matchdb_assets_tests.builders import release_directly
from matchdb_assets_tests.remote import servers

ROOT = Path(__file__).parents[1]
PAGES = ["README.md", *sorted(p.relative_to(ROOT).as_posix() for p in ROOT.glob("docs/**/*.md"))]

ONLY_PARSED = {
    "serve": "a server, which never ends",
    "ui": "a server, which never ends",
}
# Their Python needs files of its own, and these tests run it.
PYTHON_RUN_BY = {
    "docs/query/plans.md": "plans/test_manual.py",
    "docs/code/add-a-source.md": "sources/test_docs.py",
}
# These build or move a release, or need two, so only the slow test runs them.
REBUILDING = re.compile(
    r"(setup|init|pin|sample|update|release|upload|rollback|fetch|diff previous)\b"
)
REMOTE = "https://example.org/matchdb"

for module in pkgutil.iter_modules(cli.__path__):
    importlib.import_module(f"{cli.__name__}.{module.name}")


def text_of(page):
    return (ROOT / page).read_text(encoding="utf-8")


def examples(page):
    """Each ("python", its code) and ("matchdb", what follows that word), in order."""
    for language, code in re.findall(r"^ *```(\w*)\n(.*?)^ *```", text_of(page), re.M | re.S):
        if language == "python":
            yield language, code
        elif language in ("", "sh", "console"):
            # A quoted argument may run over several lines.
            for typed in re.findall(
                r'(?:^ *|\$ |&& |bin/)matchdb ((?:"[^"]*"|[^"&#\n])+)', code, re.M
            ):
                yield "matchdb", typed.strip()


def commands(page):
    return [typed for kind, typed in examples(page) if kind == "matchdb"]


def anchors(path):
    prose = re.sub(r"^```.*?^```", "", path.read_text(encoding="utf-8"), flags=re.M | re.S)
    headings = re.findall(r"^#+ (.*)", prose, re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.fixture(scope="module")
def stand_ins(full_sample):
    """The sample's values for the real ones that the manual names, by pattern."""
    [found] = api.sql(
        """SELECT ein, name, cluster_id
           FROM profile JOIN standing USING (ein) JOIN cluster_member USING (ein)
           WHERE active AND ntee_code IS NOT NULL AND cluster_id LIKE 'GRP-%'
             AND ein IN (SELECT recipient_ein FROM grant_paid)
             AND name IN (SELECT name FROM profile GROUP BY name HAVING count(*) = 1)
           ORDER BY ALL LIMIT 1""",
        data=full_sample.root,
    ).to_pylist()
    return {
        r"\b\d\d-\d{7}\b": found["ein"].removeprefix("EIN-"),
        "Vermont Foodbank": found["name"],
        "BRD-KIWANIS": found["cluster_id"],
    }


@pytest.fixture
def follow(full_sample, stand_ins, tmp_path, monkeypatch):
    """Puts a reader in a folder with the manual's files. Returns a function that follows a page."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.delenv("MATCHDB_REMOTE", raising=False)
    monkeypatch.setenv("no_proxy", "*")  # A proxy on loopback would get past the guard below.
    resolve = socket.getaddrinfo

    def loopback_only(host, *arguments, **options):
        if host not in ("127.0.0.1", "localhost"):
            pytest.fail(f"An example would reach {host}.")
        return resolve(host, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", loopback_only)

    grantees = read_list(full_sample.root / "upstream" / sample.DEMO_LIST).slice(0, 30)
    for name in ("grantees.xlsx", "accounts.csv", "donors.xlsx"):
        write_list(grantees, Path(name))
    for year in (2022, 2023):
        Path(f"{year}.csv").write_text(f"ein,year,name\n010000001,{year},Ann Roe\n")
    [verdicts] = re.findall(r"```json\n(.*?)```", text_of("docs/check/review.md"), re.S)
    Path("verdicts.json").write_text(verdicts)

    def follow(page, data, *, rebuild=False, remote=None):
        monkeypatch.setenv("MATCHDB_DATA", str(data))
        if page == "docs/check/changes.md":  # It starts from last month's check.
            run("check grantees.xlsx")
        for kind, code in examples(page):
            for pattern, value in stand_ins.items():
                code = re.sub(pattern, value, code)
            if kind == "python":
                if page not in PYTHON_RUN_BY:
                    exec(code, {})
            elif code.split()[0] not in ONLY_PARSED and (rebuild or not REBUILDING.match(code)):
                run(code.replace(REMOTE, remote or REMOTE))

    return follow


def run(typed):
    assert not re.search(r"://(?!127\.0\.0\.1:)", typed), f"{typed} names a real host."
    arguments = shlex.split(typed)
    if arguments[0] == "check":  # The sample's month is fixed, and today is not.
        arguments.append("--allow-old")
    result = CliRunner().invoke(cli.matchdb, arguments, catch_exceptions=False)
    assert result.exit_code == 0, f"matchdb {typed}\n{result.output}"


@pytest.fixture(scope="module")
def released(full_sample, tmp_path_factory):
    """A copy, since some commands write to the workspace's log or add a file to it."""
    return shutil.copytree(full_sample.root, tmp_path_factory.mktemp("manual") / "data")


@pytest.mark.parametrize("page", PAGES)
def test_each_command_and_link_is_real(page):
    for name, *arguments in map(shlex.split, commands(page)):
        command = cli.matchdb.commands[name]
        if isinstance(command, click.Group):
            command = command.commands[arguments.pop(0)]
        # Raises if an option is unknown or lacks its value.
        command.make_parser(click.Context(command)).parse_args(arguments)
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text_of(page)):
        target = (ROOT / page).parent / file if file else ROOT / page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"


def test_each_exception_is_still_needed():
    assert set(ONLY_PARSED) <= {typed.split()[0] for page in PAGES for typed in commands(page)}
    for page, test in PYTHON_RUN_BY.items():
        assert page in text_of(f"matchdb_assets_tests/{test}")


@pytest.mark.parametrize("page", [page for page in PAGES if any(examples(page))])
def test_the_examples_run_on_a_release(follow, released, page):
    follow(page, released)


@pytest.mark.slow
@pytest.mark.parametrize("page", [p for p in PAGES if any(map(REBUILDING.match, commands(p)))])
def test_the_examples_that_rebuild_run_too(follow, full_sample, copy_of, tmp_path, page):
    first = next(filter(REBUILDING.match, commands(page))).split()[0]
    data, published = tmp_path / "data", tmp_path / "remote"
    if first == "setup":
        # As if an earlier `setup --mirror` had been remembered.
        config = api.init(data).root / "matchdb.toml"
        mirror = (full_sample.root / "upstream").as_posix()
        config.write_text(f'mirror = "{mirror}"\n{config.read_text()}')
    elif first == "fetch":
        api.upload(published, data=copy_of(full_sample).root)
    elif first != "init":
        workspace = copy_of(full_sample)
        data = workspace.root
        if first == "diff":
            sample.next_month(data / "upstream")
            api.update(data=data)
            release_directly(workspace)
    with servers.serving(servers.files_in(published)) as server:
        follow(page, data, rebuild=True, remote=server.url)
