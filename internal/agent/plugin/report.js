// Tells baton what the agent is doing. Written by baton.
import { spawn } from "node:child_process"

const hook = HOOK_COMMAND

const unsent = []
let sending

// Steps that happen together travel together, so baton never acts on the moment between them.
// The promise says when baton has the step, and never fails.
const report = (step) => {
  unsent.push(step)
  return (sending ??= sendAll())
}

const sendAll = async () => {
  await new Promise((done) => setTimeout(done))
  while (unsent.length > 0) await send(unsent.splice(0)).catch(() => {})
  sending = undefined
}

const send = (steps) =>
  new Promise((done) => {
    const child = spawn("/bin/sh", ["-c", hook], { stdio: ["pipe", "ignore", "ignore"] })
    child.on("error", done).on("close", done)
    child.stdin.on("error", () => {}).end(JSON.stringify(steps))
  })
