/**
 * @file Downloads the files of the Python runtime, and stores them in Cache Storage for later pages and offline use.
 */

/**
 * @typedef {{ name: string, filename: string, size: number }} ManifestEntry An entry of runtime/files.json.
 * @typedef {{ workerSource: string, files: Record<string, Blob> }} Runtime
 * @typedef {{ kind: "downloading", receivedBytes: number, totalBytes: number } | { kind: "stalled" }} DownloadEvent
 */

const RUNTIME_URL = new URL("../../runtime/", import.meta.url);
const MANIFEST_URL = new URL("files.json", RUNTIME_URL);
const WORKER_URL = new URL("worker.js", import.meta.url);
/** A download that receives nothing for this long is reported as stalled. It may still resume. */
const STALL_TIMEOUT_MS = 10_000;

/**
 * Returns the worker's source code and the runtime's files, from Cache Storage where possible.
 * @param {(event: DownloadEvent) => void} onEvent Progress counts only the files that are not cached.
 * @param {AbortSignal} signal
 * @returns {Promise<Runtime>}
 */
export async function downloadRuntime(onEvent, signal) {
	let stallTimer = 0;
	function restartStallTimer() {
		clearTimeout(stallTimer);
		stallTimer = setTimeout(onEvent, STALL_TIMEOUT_MS, { kind: "stalled" });
	}

	restartStallTimer();
	try {
		// Cache Storage is unavailable on insecure origins, and can be disabled. The HTTP cache then applies.
		const cache = await globalThis.caches?.open(RUNTIME_URL.href).catch(() => undefined);
		const [manifestText, workerSource] = await Promise.all([
			fetchTextWithCacheFallback(MANIFEST_URL, cache, signal),
			fetchTextWithCacheFallback(WORKER_URL, cache, signal),
		]);
		/** @type {ManifestEntry[]} */
		const manifest = JSON.parse(manifestText);
		const files = await loadFiles(manifest, cache, signal, (receivedBytes, totalBytes) => {
			restartStallTimer();
			onEvent({ kind: "downloading", receivedBytes, totalBytes });
		});
		// The manifest is stored last, so an interrupted update leaves the previous version usable.
		await storeFile(cache, WORKER_URL, workerSource);
		await storeFile(cache, MANIFEST_URL, manifestText);
		await evictObsoleteFiles(cache, [MANIFEST_URL, WORKER_URL, ...manifest.map(getFileUrl)]);
		return { workerSource, files };
	} finally {
		clearTimeout(stallTimer);
	}
}

/**
 * Returns the text at `url`, or its cached copy if the request fails or exceeds STALL_TIMEOUT_MS.
 * @param {URL} url @param {Cache | undefined} cache @param {AbortSignal} signal
 * @returns {Promise<string>}
 */
async function fetchTextWithCacheFallback(url, cache, signal) {
	const cachedResponse = await cache?.match(url);
	const textPromise = fetchOrThrow(url, { cache: "no-store", signal }).then((response) => response.text());
	if (!cachedResponse) return textPromise;
	const timeoutPromise = new Promise((_, reject) => setTimeout(reject, STALL_TIMEOUT_MS));
	return Promise.race([textPromise, timeoutPromise]).catch(() => cachedResponse.text());
}

/**
 * Returns each file's decompressed content, by name. A file's URL contains its hash, so a cached file is never stale.
 * @param {ManifestEntry[]} manifest @param {Cache | undefined} cache @param {AbortSignal} signal
 * @param {(receivedBytes: number, totalBytes: number) => void} onProgress
 */
async function loadFiles(manifest, cache, signal, onProgress) {
	const cachedResponses = await Promise.all(manifest.map((entry) => cache?.match(getFileUrl(entry))));
	const missingEntries = manifest.filter((_, index) => !cachedResponses[index]);
	const totalBytes = missingEntries.reduce((sum, entry) => sum + entry.size, 0);
	let receivedBytes = 0;
	if (totalBytes) onProgress(receivedBytes, totalBytes);

	/** @param {URL} url */
	async function downloadFile(url) {
		const response = await fetchOrThrow(url, { cache: cache ? "no-store" : "default", signal });
		const byteCounter = new TransformStream({
			transform(chunk, controller) {
				receivedBytes += chunk.length;
				onProgress(receivedBytes, totalBytes);
				controller.enqueue(chunk);
			},
		});
		// Decompression verifies the checksum, so a corrupt or truncated file is never cached.
		const stream = response.body?.pipeThrough(byteCounter).pipeThrough(new DecompressionStream("gzip"));
		const content = await new Response(stream).blob();
		await storeFile(cache, url, content);
		return content;
	}

	const contents = await Promise.all(
		manifest.map((entry, index) => cachedResponses[index]?.blob() ?? downloadFile(getFileUrl(entry))),
	);
	return Object.fromEntries(manifest.map(({ name }, index) => [name, contents[index]]));
}

/** @param {ManifestEntry} entry */
function getFileUrl(entry) {
	return new URL(entry.filename, RUNTIME_URL);
}

/** @param {URL} url @param {RequestInit} options */
async function fetchOrThrow(url, options) {
	const response = await fetch(url, options);
	if (!response.ok) throw new Error(`HTTP ${response.status} for ${url}`);
	return response;
}

/**
 * Writes `content` to `cache`. A failure, such as an exceeded quota, is ignored: the file is downloaded again later.
 * @param {Cache | undefined} cache @param {URL} url @param {Blob | string} content
 */
async function storeFile(cache, url, content) {
	await cache?.put(url, new Response(content)).catch(() => undefined);
}

/** @param {Cache | undefined} cache @param {URL[]} currentUrls */
async function evictObsoleteFiles(cache, currentUrls) {
	for (const request of (await cache?.keys()) ?? []) {
		if (!currentUrls.some(({ href }) => href === request.url)) await cache?.delete(request);
	}
}
