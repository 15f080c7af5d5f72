// A plugin may answer a request as soon as it is made, and then nobody has to.
const answeredAtOnceMilliseconds = 200

const follow = async ({ client }) => {
  if (!process.env.TMUX_PANE) return {}

  const parents = new Map()
  const offered = new Map() // id -> a prompt that another plugin may yet turn down
  const queued = new Map() // id -> the text of a prompt that came during the turn
  const dialogs = new Map()
  let session, turn, openDialog

  const isSubagent = async (id) => {
    if (!parents.has(id)) parents.set(id, (await client.session.get({ path: { id } }).catch(() => {}))?.data?.parentID)
    return Boolean(parents.get(id))
  }

  const reportDialog = () => {
    const [first] = dialogs.values()
    if (openDialog && openDialog !== first) report({ event: "answered" })
    if (first?.waited && openDialog !== first) report(first.step)
    openDialog = first?.waited ? first : undefined
  }

  const ask = ({ id, permission, patterns, metadata, questions }) => {
    const text = questions ? questions[0]?.question : `${permission}: ${metadata?.command ?? patterns.join(" ")}`
    const dialog = { step: { event: questions ? "question" : "permission", text } }
    dialogs.set(id, dialog)
    setTimeout(() => {
      dialog.waited = true
      reportDialog()
    }, questions ? 0 : answeredAtOnceMilliseconds)
  }

  const beginTurn = (id, prompt) => {
    turn = { texts: new Map() }
    report({ event: "prompt", session, turn: id, ...prompt })
  }

  const endTurn = () => {
    const { error, finish, texts } = turn
    turn = openDialog = undefined
    dialogs.clear()
    if (error && error.name !== "MessageAbortedError") report({ event: "failed", session, text: error.data?.message ?? error.name })
    // A refused permission stops the turn at its tool call, with no error.
    else if (error || !finish || finish === "tool-calls") report({ event: "interrupted", session })
    else report({ event: "finished", session, text: [...texts.values()].join("\n\n") })
  }

  const dropQueue = () => {
    if (queued.size > 0) report({ event: "unqueued" })
    queued.clear()
  }

  // opencode has stored the prompt, so every plugin has let it through.
  const accept = (id) => {
    const { sessionID, text } = offered.get(id)
    offered.delete(id)
    if (turn && sessionID === session) {
      queued.set(id, text)
      return report({ event: "queued", session, text })
    }
    dropQueue()
    session = sessionID
    beginTurn(id, { text })
  }

  // The model is given all that is queued at once. If it had answered the last prompt, that is a turn of its own.
  const takeQueue = () => {
    for (const [id, text] of queued) {
      if (turn.finish && turn.finish !== "tool-calls") {
        endTurn()
        beginTurn(id, { text })
        turn.begun = true
      } else {
        report({ event: "merged", session, text })
      }
    }
    queued.clear()
  }

  const followAnswer = (info) => {
    if (info.id !== turn.message && !info.time.completed) {
      if (queued.has(info.parentID)) takeQueue()
      Object.assign(turn, { message: info.id, error: undefined, texts: new Map() })
    }
    if (info.id === turn.message) turn.finish = info.finish
  }

  const followTurn = (type, { status, info, part, error }) => {
    if (type === "session.status" && status.type !== "idle") {
      // Such as a compaction or a shell command.
      if (!turn) beginTurn(crypto.randomUUID(), {})
      turn.begun = true
    }
    if (!turn) return
    if (type === "session.error") turn.error = error
    if (type === "message.updated" && info.role === "assistant" && turn.begun) followAnswer(info)
    if (type === "message.part.updated" && part.type === "text" && part.messageID === turn.message) turn.texts.set(part.id, part.text)
    // Idle comes twice after an error, and the second must not end the next turn.
    if (type === "session.idle" && (turn.begun || turn.error)) {
      endTurn()
      dropQueue()
    }
  }

  report({ event: "started" })
  return {
    "chat.message": async ({ sessionID }, { message, parts }) => {
      if (await isSubagent(sessionID)) return
      const text = parts.filter((part) => part.type === "text" && !part.synthetic).map((part) => part.text).join("\n")
      offered.set(message.id, { sessionID, text })
    },
    event: async ({ event: { type, properties } }) => {
      if (type === "session.created") {
        parents.set(properties.info.id, properties.info.parentID)
      } else if (type === "message.updated" && offered.has(properties.info.id)) {
        accept(properties.info.id)
      } else if (type === "permission.asked" || type === "question.asked") {
        ask(properties)
      } else if (/^(permission|question)\.(replied|rejected)$/.test(type)) {
        dialogs.delete(properties.requestID)
        reportDialog()
      } else if (session && (properties?.sessionID ?? properties?.info?.sessionID ?? properties?.part?.sessionID) === session) {
        followTurn(type, properties)
      }
    },
  }
}

// opencode 2 finds this file too, and asks for a setup function.
export default { id: PLUGIN_ID, server: follow, setup() {} }
