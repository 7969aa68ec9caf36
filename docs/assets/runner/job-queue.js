/**
 * @file Runs Python code blocks one at a time in a web worker. The worker is replaced after a crash or a cancellation,
 * and when edited code may have changed its state.
 */

import { downloadRuntime } from "./download.js";

/**
 * @import { DownloadEvent, Runtime } from "./download.js"
 * @import { Outcome, WorkerMessage } from "./worker.js"
 * @typedef {DownloadEvent | { kind: "starting" | "running" } | { kind: "output", text: string }} JobEvent
 * @typedef {object} Job
 * @property {string[]} sources The code of the preceding blocks, then that of the block to run.
 * @property {boolean} isEdited Whether any of `sources` differs from the page's original code.
 * @property {(event: JobEvent) => void} onEvent
 * @property {(outcome: Outcome) => void} onFinish
 */

const DATA_URL = new URL("../data/", import.meta.url).href;

/** The first job is the active one. @type {Job[]} */
const queue = [];
/** Cached in memory, like `dataFiles`, so that replacing the worker needs no network. @type {Runtime | undefined} */
let runtime;
/** The files of assets/data/ that blocks have opened, by name. @type {Map<string, ArrayBuffer>} */
const dataFiles = new Map();
let downloadController = new AbortController();
/** @type {Worker | undefined} */
let worker;
/** Whether `worker` has run edited code, which may have mutated an imported module for all later jobs. */
let hasWorkerRunEditedCode = false;
let isResetRequested = false;

/** @param {Job} job */
export function submitJob(job) {
	queue.push(job);
	if (queue.length === 1) startJob(job);
}

/** @param {Job} job */
export function cancelJob(job) {
	// Terminating the worker is the only way to interrupt a loop.
	if (job === queue[0]) terminateWorker();
	finishJob(job, { kind: "stopped" });
}

/** Makes the next job start in a new worker, if the current worker has run edited code. */
export function resetInterpreter() {
	isResetRequested = hasWorkerRunEditedCode;
}

/** @param {Job} job */
async function startJob(job) {
	// An unedited job must run in a worker that has run only unedited code, so that its output is reproducible.
	if (isResetRequested || (hasWorkerRunEditedCode && !job.isEdited)) terminateWorker();
	downloadController = new AbortController();
	const { signal } = downloadController;
	try {
		runtime ??= await downloadRuntime((event) => signal.aborted || job.onEvent(event), signal);
	} catch {
		if (!signal.aborted) finishJob(job, { kind: "offline" });
		return;
	}
	if (signal.aborted) return;
	if (!worker) job.onEvent({ kind: "starting" });
	worker ??= createWorker(runtime);
	hasWorkerRunEditedCode ||= job.isEdited;
	worker.postMessage(job.sources);
}

/** @param {Job} job @param {Outcome} outcome */
function finishJob(job, outcome) {
	const wasActive = job === queue[0];
	if (wasActive) downloadController.abort();
	queue.splice(queue.indexOf(job), 1);
	job.onFinish(outcome);
	if (wasActive && queue.length) startJob(queue[0]);
}

/** @param {Runtime} runtime */
function createWorker({ workerSource, files }) {
	const url = URL.createObjectURL(new Blob([workerSource], { type: "text/javascript" }));
	const newWorker = new Worker(url, { type: "module" });
	newWorker.onmessage = ({ data }) => handleMessage(data);
	newWorker.onerror = ({ message }) => handleMessage({ kind: "crashed", traceback: message });
	newWorker.postMessage({ files, dataFiles, dataUrl: DATA_URL });
	return newWorker;
}

/** @param {WorkerMessage} message */
function handleMessage(message) {
	if (message.kind === "crashed") terminateWorker();
	const [job] = queue;
	if (message.kind === "data-file") dataFiles.set(message.name, message.content);
	else if (message.kind === "running" || message.kind === "output") job?.onEvent(message);
	else if (job) finishJob(job, message);
}

function terminateWorker() {
	worker?.terminate();
	worker = undefined;
	hasWorkerRunEditedCode = false;
	isResetRequested = false;
}
