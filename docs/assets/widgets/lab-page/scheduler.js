// Defers work while a pointer button or key is held down, and debounces expensive rendering.

const DEBOUNCE_MS = 100;

let isInputDown = false;
/** @type {Set<() => void>} */
const pendingTasks = new Set();

function handleInputDown() {
	isInputDown = true;
}

function handleInputUp() {
	isInputDown = false;
	for (const task of pendingTasks) {
		pendingTasks.delete(task);
		task();
	}
}

const CAPTURE_OPTIONS = { capture: true };
for (const type of ["mousedown", "touchstart"]) addEventListener(type, handleInputDown, CAPTURE_OPTIONS);
for (const type of ["mouseup", "touchend", "touchcancel", "keyup"])
	addEventListener(type, handleInputUp, CAPTURE_OPTIONS);
addEventListener("keydown", ({ repeat }) => (repeat ? handleInputDown() : handleInputUp()), CAPTURE_OPTIONS);

// Opening a <select> suppresses the mouseup event, so `mousemove` and `change` detect the release instead.
addEventListener("mousemove", ({ buttons }) => {
	if (!buttons) handleInputUp();
});
// Not a capturing listener: a render before the <select>'s change handler runs would reset the selected option.
addEventListener("change", ({ target }) => {
	if (target instanceof HTMLSelectElement) handleInputUp();
});

/**
 * Runs `task` immediately or, if a mouse button, touch or repeating key is down, after its release.
 * @param {() => void} task
 */
export function runAfterInputUp(task) {
	if (isInputDown) pendingTasks.add(task);
	else task();
}

/**
 * Subscribes `renderView` to `store`. Calls are debounced if `node` is outside the viewport or the candidate list is
 * long enough to have hidden rows, and synchronous otherwise.
 * @param {LabStore} store @param {HTMLElement} node @param {(view: ViewModel) => void} renderView
 */
export function subscribeDebounced(store, node, renderView) {
	let isInView = true;
	let debounceTimer = 0;
	const observer = new IntersectionObserver((entries) => {
		isInView = Boolean(entries.at(-1)?.isIntersecting);
	});
	observer.observe(node);

	store.subscribe((view) => {
		function renderNow() {
			renderView(view);
			node.ariaBusy = null;
		}
		clearTimeout(debounceTimer);
		const isFirstRender = !node.isConnected;
		if (isFirstRender || (isInView && !view.hiddenTokenCount)) return renderNow();
		node.ariaBusy ??= "true";
		debounceTimer = setTimeout(renderNow, DEBOUNCE_MS);
	});
}
