"""Audits a page with axe-core, and checks that it fits a narrow screen."""

from axe_playwright_python.base import AXE_SCRIPT

# axe's run time grows with the element count, and its contrast rule takes half of it. Of elements
# that differ only in their text, such as list items, this script audits only the first three.
RUN_AXE_JS = """async () => {
  const queryAll = (selector) => [...document.querySelectorAll(selector)];
  const MAX_DUPLICATE_COUNT = 3, countsByKey = {};
  const incrementCount = (key) => (countsByKey[key] = (countsByKey[key] ?? 0) + 1);
  const describeNode = (node) => `${[node.localName, node.classList, node.getAttributeNames()]}`;
  function removeRedundant(selector) {
    for (const element of queryAll(selector)) {
      if (!element.isConnected) continue;
      const nodes = [element.parentElement, element, ...element.querySelectorAll("*")];
      const structureKey = [...new Set(nodes.map(describeNode))];
      if (incrementCount(structureKey) > MAX_DUPLICATE_COUNT) element.remove();
    }
  }
  function describeBackground(element) {
    if (!element) return "";
    const { backgroundColor, opacity } = getComputedStyle(element);
    return `${[backgroundColor, opacity, describeBackground(element.parentElement)]}`;
  }

  removeRedundant("[data-lab] details[id]"); // [data-lab] is a widget's container.
  for (const details of queryAll("details")) details.open = true;
  await new Promise(requestAnimationFrame); // Some <details> render their content on opening.
  // Screen readers ignore the children of an element with role=img.
  for (const figure of queryAll("svg.chart[role=img]")) figure.replaceChildren();
  removeRedundant("article :is(li, pre span, tbody tr):not([data-lab] *)");
  removeRedundant(".claims-index :is(.sentence, pre)");

  for (const element of queryAll("body *")) {
    const hasText = [...element.childNodes].some((node) => node.nodeValue?.trim());
    if (!(hasText || "value" in element) || !element.checkVisibility()) continue;
    const { color, fontSize, fontWeight } = getComputedStyle(element);
    const background = describeBackground(element);
    const styleKey = [element.localName, color, fontSize, fontWeight, background];
    const shouldCheck = incrementCount(styleKey) <= MAX_DUPLICATE_COUNT;
    element.toggleAttribute("data-check-contrast", shouldCheck);
  }
  axe.configure({ rules: [{ id: "color-contrast", selector: "[data-check-contrast]" }] });
  const { violations } = await axe.run({ resultTypes: ["violations"] });
  return violations.map(({ id, nodes }) => `${id} at ${nodes[0].target}`);
}"""
FIND_LAYOUT_VIOLATIONS_JS = """() => {
  const MIN_COLUMN_GAP_PX = 8;
  // Text nodes are measured, because a link's padding may extend into the gap between columns.
  function getTextRects(node) {
    if (node.nodeType !== Node.TEXT_NODE) return [...node.childNodes].flatMap(getTextRects);
    const range = new Range();
    range.selectNode(node);
    return [...range.getClientRects()].filter(({ width }) => width);
  }
  const getGapBefore = (cell) => Math.min(...getTextRects(cell).map(({ left }) => left))
    - Math.max(...getTextRects(cell.previousElementSibling).map(({ right }) => right));
  const hasOverflow = [...document.querySelectorAll("html, .scroll-container")]
    .some((element) => element.scrollWidth > element.clientWidth);
  const hasNarrowGap = [...document.querySelectorAll(".scroll-container :is(th, td) + *")]
    .some((cell) => getGapBefore(cell) < MIN_COLUMN_GAP_PX);
  return [hasOverflow && "horizontal overflow", hasNarrowGap && "narrow column gap"]
    .filter(Boolean);
}"""


def find_violations(page):
    """Return a message for each violation. This removes repeated elements from `page`."""
    viewport = page.viewport_size
    page.set_viewport_size({"width": 360, "height": 800})
    violations = page.evaluate(FIND_LAYOUT_VIOLATIONS_JS)
    page.set_viewport_size(viewport)
    page.evaluate(AXE_SCRIPT)
    return [f"{page.url}: {violation}" for violation in violations + page.evaluate(RUN_AXE_JS)]
