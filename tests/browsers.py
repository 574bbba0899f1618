"""Chromium and Firefox behind one small interface. Playwright cannot drive a distribution's own Firefox."""

import base64
import shutil
import socket
import time
from contextlib import contextmanager

PHONE, DESKTOP = (390, 750), (1280, 800)


class Browser:
    def until(self, condition):
        deadline = time.monotonic() + 10
        while not self.js(condition):
            assert time.monotonic() < deadline, condition
            time.sleep(0.05)

    def of(self, selector, what="textContent"):
        return self.js(f"document.querySelector({selector!r}).{what}")

    @contextmanager
    def resized(self, size):
        self.resize(size)
        yield
        self.resize(DESKTOP)

    def count(self, selector):
        """Of those that are displayed."""
        return self.js(
            f"[...document.querySelectorAll({selector!r})].filter((e) => e.checkVisibility()).length"
        )


class Chromium(Browser):
    def __init__(self, page):
        self.page, self.js, self.click, self.fill, self.reload = (
            page,
            page.evaluate,
            page.click,
            page.fill,
            page.reload,
        )

    def open(self, address):
        self.page.goto("about:blank")
        self.page.goto(address)

    def press(self, key):
        self.page.keyboard.press(key)

    def click_at(self, x, y):
        self.page.mouse.click(x, y)

    def resize(self, size):
        self.page.set_viewport_size(dict(zip(("width", "height"), size, strict=True)))

    def choose(self, selector, text):
        self.page.select_option(selector, label=text)

    def pdf(self):
        return self.page.pdf(format="A4", margin=dict.fromkeys(("left", "right", "top", "bottom"), "1cm"))


class Firefox(Browser):
    def __init__(self, client):
        self.client, self.reload = client, client.refresh

    def _element(self, selector):
        self.of(selector, "scrollIntoView({block: 'center'})")
        return self.client.find_element("css selector", selector)

    def js(self, expression):
        return self.client.execute_script("return window.eval(arguments[0])", [expression], sandbox=None)

    def open(self, address):
        self.client.navigate("about:blank")
        self.client.navigate(address)

    def click(self, selector):
        self._element(selector).click()

    def fill(self, selector, text):
        (element := self._element(selector)).clear()
        element.send_keys(text)

    def press(self, key):
        from marionette_driver.keys import Keys

        code = getattr(Keys, {"ArrowUp": "ARROW_UP", "ArrowRight": "ARROW_RIGHT"}.get(key, key.upper()))
        self.client.actions.sequence("key", "keyboard").key_down(code).key_up(code).perform()

    def click_at(self, x, y):
        mouse = self.client.actions.sequence("pointer", "mouse", {"pointerType": "mouse"})
        mouse.pointer_move(round(x), round(y)).click().perform()

    def resize(self, size):
        self.client.set_window_rect(width=size[0], height=size[1] + 100)

    def choose(self, selector, text):
        self._element(selector).find_element("xpath", f".//option[. = '{text}']").click()

    def pdf(self):
        return base64.b64decode(
            self.client._send_message("WebDriver:Print", {"shrinkToFit": False}, key="value")
        )


@contextmanager
def chromium(size, scratch):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser, problems = playwright.chromium.launch(executable_path=shutil.which("chromium")), []
        (page := browser.new_page(offline=True)).on("pageerror", problems.append)
        (started := Chromium(page)).resize(size)
        yield started
        assert not problems, problems


@contextmanager
def firefox(size, scratch):
    from marionette_driver.marionette import Marionette

    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    settings = {"network.proxy.type": 0, "network.dns.disabled": True}
    client = Marionette(
        app_args=["--remote-allow-system-access"],
        port=port,
        bin=program,
        headless=True,
        prefs=settings,
        gecko_log=str(scratch / "firefox.log"),
        workspace=str(scratch),
    )
    try:
        client.start_session()
        with client.using_context("chrome"):  # its window is otherwise never as narrow as a phone
            client.execute_script("document.documentElement.style.setProperty('min-width', '0', 'important')")
        (started := Firefox(client)).resize(size)
        yield started
    finally:
        client.cleanup()
