import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from matchdb_assets_tests.serve import world
from matchdb_assets_tests.serve.running import serving

NO_NETWORK = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
expect.set_options(timeout=30_000)


@pytest.fixture(scope="package")
def data(tmp_path_factory):
    return world.build(tmp_path_factory.mktemp("o'brien [é]")).root


@pytest.fixture(scope="package")
def _server(data):
    with serving(data) as server:
        yield server


@pytest.fixture
def server(_server):
    """The one server, with no lists."""
    yield _server
    _server.delete_lists()


@pytest.fixture(scope="package")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=NO_NETWORK)


@pytest.fixture
def new_browser(browser):
    """Open a browser with nothing stored. A script's error, or a blocked one, fails the test."""
    contexts, errors = [], []

    def new_browser(**options):
        contexts.append(context := browser.new_context(**options))
        context.on("weberror", lambda error: errors.append(error.error))
        context.on("console", lambda m: "Security Policy" in m.text and errors.append(m.text))
        return context

    yield new_browser
    for context in contexts:
        context.close()
    assert not errors
