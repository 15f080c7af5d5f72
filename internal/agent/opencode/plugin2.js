import { createEffect, createRoot } from "solid-js"

// This runs in the pane's own process. The server may be shared, and then sends the events of every pane's sessions.
const follow = ({ data, ui, keymap, renderer }) => {
  const turns = new Map() // session -> its running turn
  const inbox = new Map() // id -> what a session has accepted and not yet given to its model
  const tasks = new Map() // id -> the session that background work will resume
  let told // the session whose turn is being reported
  let openDialog

  const shownSession = () => {
    const route = ui.router.current()
    return route.type === "session" ? data.session.root(route.sessionID) : undefined
  }

  const tell = (session, step) => {
    if (session === told) report({ ...step, session })
  }

  // A turn is followed to its end, even if a person looks at another session meanwhile.
  const claim = (session) => {
    if (told || (session !== shownSession() && !turns.get(session).resumes)) return
    told = session
    if (turns.get(session).prompt) tell(session, turns.get(session).prompt)
  }

  const waiting = (session) => [...inbox.values()].filter((item) => item.session === session)

  const beginTurn = (session, prompt) => {
    turns.set(session, { texts: [], prompt, resumes: waiting(session).some((item) => item.endsTask) })
    claim(session)
  }

  const endTurn = (session, step) => {
    tell(session, step)
    turns.delete(session)
    if (session === told) told = openDialog = undefined
  }

  const finishTurn = (session) => {
    const { failure, texts } = turns.get(session)
    endTurn(session, failure ? { event: "failed", text: failure } : { event: "finished", text: texts.join("\n\n") })
  }

  const accept = (session, id, { type, payload }) => {
    const endsTask = type === "synthetic" && tasks.delete(taskOf(payload.metadata))
    if (endsTask) report({ event: "task ended", task: taskOf(payload.metadata) })
    const text = type === "compaction" ? "/compact" : payload.text
    const typed = type === "user" || type === "compaction"
    const queued = typed && session === told && Boolean(turns.get(session).prompt)
    inbox.set(id, { session, text, typed, queued, endsTask })
    if (queued) tell(session, { event: "queued", text })
  }

  const cancel = (session, id) => {
    const queued = inbox.get(id)?.queued
    inbox.delete(id)
    if (queued && !waiting(session).some((item) => item.queued)) report({ event: "unqueued" })
  }

  const deliver = (session, id) => {
    const item = inbox.get(id)
    // A prompt that comes after the answer to the last one has a turn of its own.
    if (item?.typed && turns.get(session)?.answered) {
      finishTurn(session)
      beginTurn(session)
    }
    inbox.delete(id)
    const turn = turns.get(session)
    if (!item || !turn) return
    if (turn.prompt) return item.typed && tell(session, { event: "merged", text: item.text })
    // A note, such as a shell command's output, may come just before the prompt that the turn is for.
    if (!item.typed && waiting(session).some((other) => other.typed)) return
    turn.prompt = { event: "prompt", turn: id, text: item.text, resumes: !item.typed }
    tell(session, turn.prompt)
  }

  const taskOf = (metadata) => metadata?.shellID ?? metadata?.childID ?? metadata?.sessionID ?? metadata?.jobID

  const followTurn = (session, turn, type, event) => {
    switch (type) {
      case "session.step.started":
        return Object.assign(turn, { texts: [], answered: false })
      case "session.text.ended":
        return turn.texts.push(event.text)
      case "session.step.ended":
        return (turn.answered = event.finish !== "tool-calls")
      case "session.compaction.failed":
        return event.reason === "manual" && (turn.failure = event.error.message)
      case "session.tool.success":
        if (session !== told || event.metadata?.status !== "running" || !taskOf(event.metadata)) return
        tasks.set(taskOf(event.metadata), session)
        return tell(session, { event: "task began", task: taskOf(event.metadata), openEnded: Boolean(event.metadata.shellID) })
      case "session.execution.succeeded":
        return finishTurn(session)
      case "session.execution.interrupted":
        return endTurn(session, { event: "interrupted" })
      case "session.execution.failed":
        return endTurn(session, { event: "failed", text: event.error.message })
    }
  }

  const takeEvent = ({ details: { type, data: event } }) => {
    const session = event?.sessionID
    if (!session) return
    if (type === "session.inbox.enqueued") accept(session, event.inboxID, event.item)
    else if (type === "session.inbox.delivered") deliver(session, event.inboxID)
    else if (type === "session.inbox.cancelled") cancel(session, event.inboxID)
    else if (type === "session.execution.started" && !turns.has(session)) beginTurn(session)
    else if (turns.has(session)) followTurn(session, turns.get(session), type, event)
  }

  // A permission is a dialog only once its keys are live: with --auto, it is granted unseen.
  const shownDialog = () => {
    const route = ui.router.current()
    if (route.type !== "session" || route.sessionID !== shownSession()) return
    const family = [route.sessionID, ...data.session.family(route.sessionID)]
    const [permission] = family.flatMap((session) => data.session.permission.list(session) ?? [])
    const [form] = [...family, "global"].flatMap((session) => data.session.form.list(session) ?? [])
    if (permission && (permission.id === openDialog || keymap.commands().some((command) => command.id === "permission.prompt.fullscreen"))) {
      return { id: permission.id, event: "permission", text: `${permission.action}: ${permission.resources.join(" ")}` }
    }
    if (form && !permission) return { id: form.id, event: "question", text: form.fields?.[0]?.description ?? form.title }
  }

  // No event tells of a turn that began before this plugin did, or that ended while the server was out of reach.
  const reconcile = () => {
    if (told && data.session.status(told) !== "running") endTurn(told, { event: "lost", text: "opencode lost touch with its server during the turn" })
    const shown = shownSession()
    if (shown && data.session.status(shown) === "running") {
      if (turns.has(shown)) claim(shown)
      else beginTurn(shown, { event: "prompt", turn: crypto.randomUUID() })
    }
    const dialog = told && told !== shown ? undefined : shownDialog()
    if (dialog?.id === openDialog) return
    if (openDialog) report({ event: "answered" })
    if (dialog) report(dialog)
    openDialog = dialog?.id
  }

  // The status that opencode prints ends at tmux, where baton would read it as this conversation's. But it
  // sums up every tab, and says blocked for a permission that is granted unseen.
  renderer.setProgramStatus?.({ state: "clear" })
  renderer.setProgramStatus = () => false

  report({ event: "started", session: shownSession() })
  const stopListening = data.listen(takeEvent)
  return createRoot((dispose) => {
    createEffect(() => {
      // Reading these is what makes a change of them run this again. The events that changed them are taken first.
      shownDialog()
      for (const session of [shownSession(), told]) if (session) data.session.status(session)
      setTimeout(reconcile)
    })
    return () => {
      stopListening()
      dispose()
    }
  })
}

export default { id: PLUGIN_ID, setup: (context) => (process.env.TMUX_PANE ? follow(context) : undefined) }
