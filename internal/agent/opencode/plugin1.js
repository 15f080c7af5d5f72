const follow = async ({ client }) => {
  if (!process.env.TMUX_PANE) return {}

  const parents = new Map()
  const dialogs = new Map()
  let session, turn

  const isSubagent = async (id) => {
    if (!parents.has(id)) parents.set(id, (await client.session.get({ path: { id } }).catch(() => {}))?.data?.parentID)
    return Boolean(parents.get(id))
  }

  const reportOpenDialog = () => {
    const [first] = dialogs.values()
    if (first) report(first)
  }

  const endTurn = () => {
    const { error, finish, texts } = turn
    turn = undefined
    dialogs.clear()
    if (error && error.name !== "MessageAbortedError") report({ event: "failed", session, text: error.data?.message ?? error.name })
    // A refused permission stops the turn at its tool call, with no error.
    else if (error || !finish || finish === "tool-calls") report({ event: "interrupted", session })
    else report({ event: "finished", session, text: [...texts.values()].join("\n\n") })
  }

  const followTurn = (type, { status, info, part, error }) => {
    if (type === "session.status" && status.type !== "idle") {
      if (!turn) report({ event: "busy", session })
      turn ??= { texts: new Map() }
      turn.begun = true
    }
    if (!turn) return
    if (type === "session.error") turn.error = error
    // Idle comes twice after an error, and the second must not end the next turn.
    if (type === "session.idle" && (turn.begun || turn.error)) endTurn()
    if (type === "message.updated" && info.role === "assistant" && turn.begun) {
      if (info.id !== turn.message && !info.time.completed) Object.assign(turn, { message: info.id, error: undefined, texts: new Map() })
      if (info.id === turn.message) turn.finish = info.finish
    }
    if (type === "message.part.updated" && part.type === "text" && part.messageID === turn.message) turn.texts.set(part.id, part.text)
  }

  report({ event: "started" })
  return {
    "chat.message": async ({ sessionID }, { message, parts }) => {
      if (await isSubagent(sessionID)) return
      if (sessionID !== session || !turn) turn = { key: message.id, texts: new Map() }
      session = sessionID
      const text = parts.filter((part) => part.type === "text" && !part.synthetic).map((part) => part.text).join("\n")
      report({ event: "prompt", session, turn: turn.key, text })
    },
    event: async ({ event: { type, properties } }) => {
      if (type === "session.created") {
        parents.set(properties.info.id, properties.info.parentID)
      } else if (type === "permission.asked" || type === "question.asked") {
        const { id, permission, patterns, metadata, questions } = properties
        const text = questions ? questions[0]?.question : `${permission}: ${metadata?.command ?? patterns.join(" ")}`
        dialogs.set(id, { event: questions ? "question" : "permission", text })
        if (dialogs.size === 1) reportOpenDialog()
      } else if (/^(permission|question)\.(replied|rejected)$/.test(type)) {
        const [open] = dialogs.keys()
        if (dialogs.delete(properties.requestID) && open === properties.requestID) {
          report({ event: "answered" })
          reportOpenDialog()
        }
      } else if (session && (properties?.sessionID ?? properties?.info?.sessionID ?? properties?.part?.sessionID) === session) {
        followTurn(type, properties)
      }
    },
  }
}

// opencode 2 finds this file too, and asks for a setup function.
export default { id: PLUGIN_ID, server: follow, setup() {} }
