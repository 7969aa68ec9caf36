/**
 * The input limits of the lab (the interactive sampling page), shared with the Python build. The file is fetched
 * because some supported browsers cannot import JSON modules.
 * @type {Limits}
 */
export const limits = await (await fetch(new URL("../limits.json", import.meta.url))).json();
