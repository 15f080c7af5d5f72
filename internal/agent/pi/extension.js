// Gives baton the reply to each run. Written by baton.
import { spawn } from "node:child_process"

export default (pi) => {
  let last
  pi.on("message_end", ({ message }) => {
    if (message.role === "assistant") last = message
  })
  // A run that failed or was cancelled is told by pi's own status.
  pi.on("agent_settled", async () => {
    const { stopReason, content } = last ?? {}
    last = undefined
    if (stopReason !== "stop" && stopReason !== "length") return
    const reply = content.filter((part) => part.type === "text").map((part) => part.text).join("\n\n")
    await new Promise((done) => {
      const child = spawn(BATON, ["report", "done", "--reply", "-"], { stdio: ["pipe", "ignore", "ignore"] })
      child.on("error", done).on("close", done)
      child.stdin.on("error", () => {}).end(reply)
    })
  })
}
