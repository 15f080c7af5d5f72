export default (pi) => {
  const queued = [] // what a person or baton has typed during the run
  const injected = new Set() // what extensions have sent to make it go on
  let turn

  const textOf = (content) =>
    typeof content === "string" ? content : content.filter((part) => part.type === "text").map((part) => part.text).join("\n\n")

  const answered = () => ["stop", "length"].includes(turn.last?.stopReason)

  const beginTurn = (prompt) => {
    turn = {}
    return report({ event: "prompt", turn: crypto.randomUUID(), ...prompt })
  }

  const endTurn = (aborted) => {
    if (turn.last?.stopReason === "error" && !aborted) report({ event: "failed", text: turn.last.errorMessage })
    else if (answered() && !aborted) report({ event: "finished", text: textOf(turn.last.content) })
    else report({ event: "interrupted" })
    turn = undefined
  }

  pi.on("session_start", (_, context) => report({ event: "started", session: context.sessionManager.getSessionId() }))

  pi.on("input", ({ text, source, streamingBehavior }) => {
    if (!streamingBehavior) return
    if (source === "extension") return void injected.add(text)
    queued.push(text)
    report({ event: "queued", text })
  })

  // By now no extension can turn the prompt down. pi waits for this, so baton has the prompt before any status of its run.
  pi.on("before_agent_start", async ({ prompt }) => {
    if (turn) return
    await beginTurn({ text: prompt })
    turn.awaitsPrompt = true
  })

  pi.on("agent_start", () => {
    if (!turn) beginTurn({ resumes: true })
  })

  pi.on("message_start", ({ message }) => {
    if (message.role !== "user" || !turn) return
    if (turn.awaitsPrompt) return void (turn.awaitsPrompt = false)
    const sent = textOf(message.content)
    if (injected.delete(sent) || queued.length === 0) return
    // A template or an extension may have changed the text.
    const [text] = queued.splice(Math.max(0, queued.indexOf(sent)), 1)
    if (!answered()) return void report({ event: "merged", text })
    endTurn(false)
    beginTurn({ text })
  })

  pi.on("message_end", ({ message }) => {
    if (message.role === "assistant" && turn) turn.last = message
  })

  // Unlike agent_end, this comes once no retry or extension will make it go on.
  pi.on("agent_settled", ({ aborted }) => {
    if (turn) endTurn(aborted)
    if (queued.splice(0).length > 0) report({ event: "unqueued" })
  })
}
