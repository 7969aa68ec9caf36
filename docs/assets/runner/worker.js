/**
 * @file The web worker that runs Python with Pyodide. The first message is a WorkerConfig. Each later message is an
 * array of source code strings: the preceding blocks, then the block to run. The worker is created from a blob URL so
 * that it works offline, and therefore cannot import the site's modules.
 */

/**
 * @typedef {{ files: Record<string, Blob>, dataFiles: Map<string, ArrayBuffer>, dataUrl: string }} WorkerConfig
 * @typedef {object} Outcome How a job ended. session.py returns the first four kinds.
 * @property {"done" | "error" | "preceding-error" | "output-limit" | "stopped" | "offline" | "crashed"} kind
 * @property {string} [traceback]
 * @property {string} [errorType] The name of the exception's class.
 * @property {number} [assertCount]
 * @property {number} [blockIndex] The index of the preceding block that failed.
 * @typedef {{ kind: "data-file", name: string, content: ArrayBuffer }} DataFileMessage
 * @typedef {{ kind: "running" } | { kind: "output", text: string } | DataFileMessage | Outcome} WorkerMessage
 */

/** @type {(message: WorkerMessage) => void} */
const sendMessage = (message) => postMessage(message);

self.onmessage = (/** @type {MessageEvent<WorkerConfig>} */ { data: config }) => {
	const sessionPromise = startSession(config);
	self.onmessage = async (/** @type {MessageEvent<string[]>} */ { data: sources }) => {
		try {
			const session = await sessionPromise;
			sendMessage({ kind: "running" });
			const onOutput = (/** @type {string} */ text) => sendMessage({ kind: "output", text });
			sendMessage(session.run_block(sources.slice(0, -1), sources.at(-1), onOutput).toJs());
		} catch (error) {
			sendMessage({ kind: "crashed", traceback: `${error}` });
		}
	};
};

/**
 * Starts Pyodide, installs the wheels in `files`, and returns the imported module session.py.
 * @param {WorkerConfig} config
 */
async function startSession({ files, dataFiles, dataUrl }) {
	const pyodide = await startPyodide(files, dataUrl);
	const extractDir = pyodide.runPython("import site; site.getsitepackages()[0]");
	for (const [name, content] of Object.entries(files)) {
		if (name.endsWith(".whl")) pyodide.unpackArchive(await content.arrayBuffer(), "wheel", { extractDir });
	}
	pyodide.FS.writeFile("session.py", await files["session.py"].text());
	const session = pyodide.pyimport("session");
	session.install_data_loader((/** @type {string} */ name) => dataFiles.get(name) ?? downloadDataFile(name, dataUrl));
	return session;
}

/** @param {Record<string, Blob>} files @param {string} indexURL Any absolute URL. It is never requested. */
async function startPyodide(files, indexURL) {
	/** @param {string} name */
	const importFile = (name) => import(URL.createObjectURL(new Blob([files[name]], { type: "text/javascript" })));
	// Pyodide loads its files with `fetch` and has no option to pass their content, so `fetch` is replaced.
	globalThis.fetch = async (url) => {
		const name = `${url}`.split("/").at(-1) ?? "";
		const headers = { "Content-Type": "application/wasm" }; // Only the .wasm file needs a correct MIME type.
		return new Response(files[name], { status: name in files ? 200 : 404, headers });
	};
	const { loadPyodide } = await importFile("pyodide.mjs");
	const { default: createPyodideModule } = await importFile("pyodide.asm.mjs");
	return loadPyodide({ indexURL, createPyodideModule });
}

/**
 * Returns the file's bytes, or undefined if the site has no such file. Throws on a network or server error.
 * The request is synchronous, because Python's `open` is.
 * @param {string} name @param {string} dataUrl
 */
function downloadDataFile(name, dataUrl) {
	const request = new XMLHttpRequest();
	request.open("GET", dataUrl + encodeURIComponent(name), false);
	request.responseType = "arraybuffer";
	request.send();
	if (request.status === 404) return undefined;
	if (request.status !== 200) throw new Error(`HTTP ${request.status}`);
	sendMessage({ kind: "data-file", name, content: request.response });
	return request.response;
}
