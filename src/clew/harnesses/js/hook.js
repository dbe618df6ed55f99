// Written by `clew setup`, and removed by `clew setup --remove`. It only passes events to clew.
import { spawnSync } from "node:child_process";

const [program, verb, harness, ...flags] = [/* command */];

// Synchronous, because a client that is exiting waits for nothing else. Never throws.
function hook(event, payload) {
  try {
    const options = { input: JSON.stringify({ harness, ...payload }), encoding: "utf8", timeout: 10_000 };
    return JSON.parse(spawnSync(program, [verb, harness, event, ...flags], options).stdout) ?? {};
  } catch {
    return {};
  }
}

// The tag lets clew tell its own words from a tool's when it reads the transcript.
const afterOutput = (context) => `\n\n<hook_context>${context}</hook_context>`;
