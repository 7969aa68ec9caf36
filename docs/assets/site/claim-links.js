/**
 * @file Makes the link of each claim (a value or statement in a page that the build verifies) open the claim panel (a
 * popover that shows how it is computed). Without JavaScript, the link opens the index of all claims.
 */

for (const link of document.querySelectorAll("a")) {
	if (!link.matches(".claim")) continue;
	link.setAttribute("aria-haspopup", "dialog");
	link.onclick = async (event) => {
		if (event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
		event.preventDefault();
		// A second click while claim-panel.js loads would close the panel that the first one opens.
		if (link.ariaBusy) return;
		link.ariaBusy = "true";
		const animation = link.animate({ opacity: [1, 0.3, 1] }, { duration: 1000, iterations: Infinity });
		const panelModule = await import("./claim-panel.js").catch(() => location.assign(link.href));
		animation.cancel();
		link.ariaBusy = null;
		panelModule?.togglePanel(link);
	};
}

// If the URL's fragment identifies a claim, open its panel. The claims of a formula (.maths) share one link.
const target = document.getElementById(location.hash.slice(1));
const targetLink = target?.closest(".claim") ?? target?.closest(".maths")?.querySelector(".claim");
if (targetLink instanceof HTMLElement) {
	targetLink.closest("details")?.setAttribute("open", "");
	targetLink.click();
}

// A claim's id extends its section's id with "--". If no element has the fragment's id, remove such suffixes until one
// does, so that the URL of a deleted claim falls back to its section or its page.
let fragmentId = location.hash.slice(1);
while (fragmentId.includes("--") && !document.getElementById(fragmentId)) {
	fragmentId = fragmentId.slice(0, fragmentId.lastIndexOf("--"));
	if (document.getElementById(fragmentId)) location.replace(`#${fragmentId}`);
}
