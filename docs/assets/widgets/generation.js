/**
 * @file Imports the interactive text generation widget on the first click of a start button. The button's `data-tree`
 * attribute names the recorded token tree to load.
 */

for (const button of document.querySelectorAll("button"))
	if (button.dataset.tree)
		button.onclick = () =>
			import("./generation/widget.js").then(
				({ mountWidget }) => mountWidget(button),
				// A browser caches a failed import, so the buttons are replaced with a message that asks for a reload.
				() => button.parentElement?.replaceChildren(button.parentElement.dataset.error ?? ""),
			);
