// Makes a widget (an interactive figure) visible together with the link that updated it. If both do not fit in the
// viewport, the widget becomes an overlay, fixed to the bottom of the viewport (the CSS class `widget-overlay`).

import { createButton, loadStylesheet } from "../shared/dom.js";
import { translate } from "../shared/format.js";

await loadStylesheet("widgets/overlay");

const HEADER_HEIGHT_PX = 56;
/** The height of the text that stays visible above the link: about two lines. */
const CONTEXT_HEIGHT_PX = 56;
/** A smaller increase of the intersection ratio is treated as rounding error. */
const MIN_RATIO_INCREASE = 0.01;
/** Slightly below the observer's first threshold, 0.5, so that an entry at that threshold always exceeds it. */
const MIN_VISIBLE_RATIO = 0.4;

let removeOverlay = () => {};

/** @param {HTMLElement} widget @param {HTMLElement} link */
export function revealWidget(widget, link) {
	removeOverlay();
	const widgetRect = widget.getBoundingClientRect();
	const linkRect = link.getBoundingClientRect();
	const totalHeight = Math.max(widgetRect.bottom, linkRect.bottom) - Math.min(widgetRect.top, linkRect.top);
	if (totalHeight < innerHeight - HEADER_HEIGHT_PX - CONTEXT_HEIGHT_PX) widget.scrollIntoView({ block: "nearest" });
	else showAsOverlay(widget, link);
}

/** @param {HTMLElement} widget @param {HTMLElement} link */
function showAsOverlay(widget, link) {
	const host = /** @type {HTMLElement} */ (widget.parentElement);
	const closeButton = createButton("×", handleClose);
	closeButton.className = "widget-close";
	closeButton.ariaLabel = translate("Cerrar", "Close");

	function handleClose() {
		if (widget.contains(document.activeElement)) link.focus({ preventScroll: true });
		removeOverlay();
	}
	function alignWithHost() {
		const { left, width } = host.getBoundingClientRect();
		widget.style.cssText = `left:${left}px;width:${width}px`;
		document.documentElement.style.setProperty("--overlay-height", `${widget.offsetHeight}px`);
	}

	widget.classList.add("widget-overlay");
	widget.append(closeButton);
	alignWithHost();
	scrollAboveOverlay(link, widget);
	const observer = observeScrollIntoView(host, () => removeOverlay());
	const controller = new AbortController();
	const { signal } = controller;
	addEventListener("resize", alignWithHost, { signal });
	addEventListener("keydown", ({ key }) => key === "Escape" && handleClose(), { signal });
	removeOverlay = () => {
		controller.abort();
		observer.disconnect();
		closeButton.remove();
		widget.classList.remove("widget-overlay");
		widget.style.cssText = "";
	};
}

/**
 * Scrolls the page until `link`'s paragraph, which explains the widget's new state, is above `widget`.
 * If the paragraph is too tall, scrolls `link` to `CONTEXT_HEIGHT_PX` below the page header instead.
 * @param {HTMLElement} link @param {HTMLElement} widget
 */
function scrollAboveOverlay(link, widget) {
	const linkRect = link.getBoundingClientRect();
	const paragraphRect = (link.closest("p, li, td") ?? link).getBoundingClientRect();
	const overlayTop = widget.getBoundingClientRect().top;
	const preferredScrollDelta = paragraphRect.bottom - overlayTop;
	const maxScrollDelta = Math.max(paragraphRect.top, linkRect.top - CONTEXT_HEIGHT_PX) - HEADER_HEIGHT_PX;
	// `minScrollDelta` overrides `maxScrollDelta`, so that the overlay does not cover `link` in a very short viewport.
	const minScrollDelta = linkRect.bottom - overlayTop;
	scrollBy(0, Math.ceil(Math.max(0, minScrollDelta, Math.min(preferredScrollDelta, maxScrollDelta))));
}

/** Calls `callback` when half of `element` scrolls into view. @param {Element} element @param {() => void} callback */
function observeScrollIntoView(element, callback) {
	// The initial ratio is measured synchronously, because the user may scroll before the observer's first entry.
	const { top, bottom, height } = element.getBoundingClientRect();
	let previousRatio = (Math.min(bottom, innerHeight) - Math.max(top, 0)) / height;
	/** @param {IntersectionObserverEntry[]} entries */
	function handleIntersection(entries) {
		const ratio = entries[entries.length - 1].intersectionRatio;
		// The observer also fires when `element` leaves the viewport, so the ratio must have increased.
		const isEntering = ratio > previousRatio + MIN_RATIO_INCREASE;
		if (isEntering && ratio > MIN_VISIBLE_RATIO) callback();
		previousRatio = ratio;
	}
	const observer = new IntersectionObserver(handleIntersection, { threshold: [0.5, 0.9] });
	observer.observe(element);
	return observer;
}
