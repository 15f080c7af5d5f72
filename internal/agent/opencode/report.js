// Tells baton what opencode is doing. Written by baton.
import { spawn } from "node:child_process"

const hook = HOOK_COMMAND

const unsent = []
let sending = false

// Steps that happen together travel together, so baton never acts on the moment between them. opencode waits for none.
const report = (step) => {
  unsent.push(step)
  if (sending) return
  sending = true
  setTimeout(async () => {
    while (unsent.length > 0) await send(unsent.splice(0)).catch(() => {})
    sending = false
  })
}

const send = (steps) =>
  new Promise((done) => {
    const child = spawn("/bin/sh", ["-c", hook], { stdio: ["pipe", "ignore", "ignore"] })
    child.on("error", done).on("close", done)
    child.stdin.on("error", () => {}).end(JSON.stringify(steps))
  })
