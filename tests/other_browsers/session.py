"""Navigation, polling, and native pointer and keyboard input, for a `Driver` of drivers.py."""

import json

from tests.support.serving import TIMEOUT_SECONDS, wait_until

# WebDriver's key codes.
ARROW_LEFT = "\ue012"
CONTROL = "\ue009"
END = "\ue010"
ENTER = "\ue007"
ESCAPE = "\ue00c"
TAB = "\ue004"


class BrowserSession:
    def __init__(self, driver, base_url):
        self.driver = driver
        self.base_url = base_url

    def open_page(self, path):
        self.driver.navigate_to(self.base_url + path)

    def wait_for_js_value(self, selector, expression, timeout_seconds=TIMEOUT_SECONDS):
        """Wait until `expression` is truthy for a visible `element`, and return its value."""
        script = f"""[...document.querySelectorAll({json.dumps(selector)})]
            .filter(element => element.getClientRects().length)
            .reduce((result, element) => result || ({expression}), null)"""
        description = f"{expression} on {selector}"
        return wait_until(lambda: self.driver.evaluate_js(script), description, timeout_seconds)

    def wait_for_element(self, selector):
        self.wait_for_js_value(selector, "true")

    def get_text(self, selector):
        """Wait until a visible match of `selector` has text, and return that text."""
        return self.wait_for_js_value(selector, "element.textContent")

    def wait_for_text(self, selector, text, timeout_seconds=TIMEOUT_SECONDS):
        self.wait_for_js_value(
            selector, f"element.textContent.includes({json.dumps(text)})", timeout_seconds
        )

    def click(self, selector, text=""):
        """Scroll to the first match of `selector` that contains `text`, and click its centre."""
        rect = self.wait_for_js_value(
            selector,
            f"""element.textContent.includes({json.dumps(text)}) && (
                element.scrollIntoView({{ block: "center" }}), element.getClientRects()[0].toJSON()
            )""",
        )
        x, y = round(rect["x"] + rect["width"] / 2), round(rect["y"] + rect["height"] / 2)
        actions = [{"type": "pointerMove", "x": x, "y": y}]
        actions += [{"type": event, "button": 0} for event in ("pointerDown", "pointerUp")]
        self.driver.perform_actions({"type": "pointer", "id": "mouse", "actions": actions})

    def press_keys(self, keys):
        self._send_key_events([(event, key) for key in keys for event in ("keyDown", "keyUp")])

    def press_ctrl_shortcut(self, key):
        self._send_key_events(
            [("keyDown", CONTROL), ("keyDown", key), ("keyUp", key), ("keyUp", CONTROL)]
        )

    def copy_to_clipboard(self, text):
        """Put `text` on the system clipboard, by copying it from a temporary textarea."""
        properties = json.dumps({"id": "clipboard-source", "value": text})
        textarea = f"Object.assign(document.createElement('textarea'), {properties})"
        self.driver.evaluate_js(f"document.querySelector('h1').after({textarea})")
        self.click("#clipboard-source")
        self.press_ctrl_shortcut("a")
        self.press_ctrl_shortcut("c")
        self.driver.evaluate_js("document.querySelector('#clipboard-source').remove()")

    def _send_key_events(self, events):
        actions = [{"type": event, "value": key} for event, key in events]
        self.driver.perform_actions({"type": "key", "id": "keyboard", "actions": actions})
