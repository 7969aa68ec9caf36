// Tests the queue that runs Python code blocks, with a fake web worker.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate } from "node:timers/promises";
import { cancelJob, resetInterpreter, submitJob } from "../../docs/assets/runner/job-queue.js";

/** Every FakeWorker that has been created, in order. */
const workers = [];

class FakeWorker {
	isTerminated = false;
	constructor() {
		workers.push(this);
	}
	postMessage(message) {
		this.lastMessage = message;
	}
	terminate() {
		this.isTerminated = true;
	}
}

globalThis.Worker = FakeWorker;
globalThis.fetch = async () => ({ ok: true, text: async () => "[]" }); // an empty manifest

/** Submits a job, and returns it after the pending microtasks have run. */
async function submitCode(code, { isEdited = false } = {}) {
	const job = { sources: [code], isEdited, onEvent() {}, onFinish: ({ kind }) => (job.outcome = kind) };
	submitJob(job);
	await setImmediate();
	return job;
}

/** Finishes the active job with the outcome `kind`, and returns the worker that ran it. */
async function finishActiveJob(kind = "done") {
	const worker = workers.at(-1);
	worker.onmessage({ data: { kind } });
	await setImmediate();
	return worker;
}

async function runCode(code, options) {
	await submitCode(code, options);
	return finishActiveJob();
}

test("cancelJob does not interrupt the active job when it cancels a queued job", async () => {
	const [activeJob, queuedJob] = [await submitCode("a"), await submitCode("b")];
	cancelJob(queuedJob);
	assert.deepEqual([activeJob.outcome, queuedJob.outcome], [undefined, "stopped"]);
	assert.equal((await finishActiveJob()).isTerminated, false);
	assert.equal(activeJob.outcome, "done");
});

for (const [cause, interruptJob] of [
	["stopped", cancelJob],
	["crashed", () => finishActiveJob("crashed")],
]) {
	test(`the next job runs in a new worker when the active job has ${cause}`, async () => {
		const [activeJob, queuedJob] = [await submitCode("a"), await submitCode("b")];
		const firstWorker = workers.at(-1);
		interruptJob(activeJob);
		await setImmediate();
		assert.ok(firstWorker.isTerminated);
		assert.deepEqual((await finishActiveJob()).lastMessage, ["b"]);
		assert.deepEqual([activeJob.outcome, queuedJob.outcome], [cause, "done"]);
	});
}

test("submitJob reuses a worker that has run edited code only for edited jobs", async () => {
	const worker = await runCode("a");
	assert.equal(await runCode("b", { isEdited: true }), worker);
	assert.equal(await runCode("c", { isEdited: true }), worker);
	assert.notEqual(await runCode("a"), worker);
});

test("resetInterpreter replaces the worker only if it has run edited code", async () => {
	const worker = await runCode("a");
	resetInterpreter();
	assert.equal(await runCode("b", { isEdited: true }), worker);
	resetInterpreter();
	assert.notEqual(await runCode("b", { isEdited: true }), worker);
});
