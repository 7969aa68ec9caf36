/** @file DOM helpers and basic controls. Strings are always inserted as text, never as HTML. */

/**
 * Returns a `tag` element with the properties `props`. If `props` is a string, it is a class name without the prefix
 * that all widget classes have: "note" sets the class `widget-note`.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {object | string} props @param {(Node | string)[]} children
 */
export function createElement(tag, props = {}, ...children) {
	const node = document.createElement(tag);
	node.append(...children);
	Object.assign(node, typeof props === "string" ? { className: `widget-${props}` } : props);
	return node;
}

/**
 * Sets the first text node of `node`. Skips the write, and so a reflow, if `text` is unchanged.
 * @param {Node} node @param {string} text
 */
export function setText(node, text) {
	const textNode = node.firstChild ?? node.appendChild(new Text());
	if (textNode.nodeValue !== text) textNode.nodeValue = text;
}

/** Resolves when the stylesheet has loaded. @param {string} path Relative to assets/, such as "widgets/plot". */
export const loadStylesheet = (path) =>
	new Promise((onload, onerror) => {
		const href = new URL(`../${path}.css`, import.meta.url);
		document.head.append(createElement("link", { rel: "stylesheet", href, onload, onerror }));
	});

/** @param {string} text @param {() => void} onclick */
export const createButton = (text, onclick) => createElement("button", { onclick }, text);

/** @param {string} label @param {(checked: boolean) => void} onChange */
export function createCheckbox(label, onChange) {
	const input = createElement("input", { type: "checkbox", onchange: () => onChange(input.checked) });
	return { node: createElement("label", "toggle", input, label), input };
}

/**
 * Creates a display of one value, above `label`. Its `render` sets the value.
 * @param {string} className @param {string} label
 */
export function createMetricView(className, label) {
	const valueNode = createElement("b");
	const node = createElement("p", className, valueNode, ` ${label}`);
	return { node, render: (/** @type {string} */ text) => setText(valueNode, text) };
}

/**
 * Creates a range input whose value is an integer index. A touch may be the start of a vertical scroll, so during a
 * touch `onInput` is deferred until the pointer moves horizontally or is released.
 * @param {string} label @param {(index: number) => void} onInput
 */
export function createSlider(label, onInput) {
	const input = createElement("input", { type: "range", ariaLabel: label });
	const valueNode = createElement("b");
	let renderedIndex = 0;
	let pendingIndex = 0;
	/** @type {PointerEvent | null} */
	let pendingTouch = null;
	function commitTouch() {
		if (pendingTouch) onInput(pendingIndex);
		pendingTouch = null;
	}
	input.onpointerdown = (event) => {
		pendingTouch = event.pointerType === "touch" ? event : null;
		pendingIndex = renderedIndex;
	};
	input.onpointermove = ({ x, y }) => {
		// The 4 px tolerance ignores jitter at the start of a touch.
		const isHorizontal = pendingTouch && Math.abs(x - pendingTouch.x) > Math.abs(y - pendingTouch.y) + 4;
		if (isHorizontal) commitTouch();
	};
	input.onpointerup = commitTouch;
	for (const type of ["touchend", "touchcancel"]) input.addEventListener(type, () => (pendingTouch = null));
	input.oninput = () => {
		if (!pendingTouch) return onInput(input.valueAsNumber);
		pendingIndex = input.valueAsNumber;
		input.valueAsNumber = renderedIndex;
	};
	/** @param {number} index @param {number} maxIndex @param {string} text */
	function renderSlider(index, maxIndex, text) {
		renderedIndex = index;
		if (input.max !== `${maxIndex}`) input.max = `${maxIndex}`;
		input.valueAsNumber = index;
		input.ariaValueText = text;
		setText(valueNode, text);
	}
	return { node: createElement("label", "slider", label, valueNode, input), input, render: renderSlider };
}
