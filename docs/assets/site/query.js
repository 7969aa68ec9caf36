/** @file DOM queries that check the type of their results. */

/**
 * Returns the matches of `selector` that are instances of `type`.
 * @template {Element} T @param {new () => T} type @param {string} selector
 */
export function queryElements(type, selector) {
	return [...document.querySelectorAll(selector)].flatMap((element) => (element instanceof type ? [element] : []));
}

/**
 * Returns the first match of `selector` that is an instance of `type`, and throws if there is none.
 * @template {Element} T @param {new () => T} type @param {string} selector
 */
export function queryElement(type, selector) {
	const [element] = queryElements(type, selector);
	if (!element) throw new Error(`no ${type.name} matches ${selector}`);
	return element;
}
