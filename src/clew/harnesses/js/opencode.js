const EDITORS = ["apply_patch", "edit", "multiedit", "patch", "write"];

// What both lines of OpenCode send, for the sessions of one directory.
function events(cwd) {
  const begun = new Set();
  // No message can be added between a compaction and the next request, so that brief joins the system prompt.
  const briefs = new Map();
  const send = (event, conversation, fields) => hook(event, { conversation, cwd, ...fields });
  return {
    prompt(session) {
      // Nothing fires when a session is resumed, so its first prompt here stands for its start.
      if (!begun.has(session)) send("start", session);
      begun.add(session);
      return send("prompt", session).context;
    },
    beforeTool(session, tool, input) {
      const { denial } = EDITORS.includes(tool) ? send("before_tool", session, { tool, input }) : {};
      if (denial) throw new Error(denial);
    },
    afterTool: (session, tool, input) => EDITORS.includes(tool) && send("after_tool", session, { tool, input }).context,
    compacted: (session) => begun.has(session) && briefs.set(session, send("compacted", session).context),
    idle: (session) => begun.has(session) && send("idle", session),
    brief: (session) => briefs.get(session),
  };
}

// OpenCode 1
async function server({ directory }) {
  const on = events(directory);
  return {
    "chat.message": async ({ sessionID }, { message, parts }) => {
      const text = on.prompt(sessionID);
      // Parts are ordered by id, and the person's own come first.
      const id = `${parts.at(-1)?.id ?? "prt_" + message.id}clew`;
      if (text) parts.push({ id, sessionID, messageID: message.id, type: "text", synthetic: true, text });
    },
    "tool.execute.before": async ({ sessionID, tool }, { args }) => on.beforeTool(sessionID, tool, args),
    "tool.execute.after": async ({ sessionID, tool, args }, result) => {
      const context = on.afterTool(sessionID, tool, args);
      if (context) result.output += afterOutput(context);
    },
    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      if (on.brief(sessionID)) system.push(on.brief(sessionID));
    },
    "shell.env": async ({ sessionID }, { env }) => {
      if (sessionID) env.OPENCODE_SESSION_ID = sessionID;
    },
    event: async ({ event: { type, properties } }) => {
      if (type === "session.compacted") on.compacted(properties.sessionID);
      if (type === "session.idle") on.idle(properties.sessionID);
    },
  };
}

// OpenCode 2
async function setup(ctx) {
  if (!ctx.session?.hook) return; // OpenCode 1 calls this too
  const on = events(ctx.location.directory);
  await ctx.session.hook("prompt", async ({ sessionID, prompt, delivery }) => {
    const text = on.prompt(sessionID);
    if (text) await ctx.session.synthetic({ sessionID, text, delivery, resume: false }).catch(() => {});
  });
  // The event that ends a compaction comes too late for the request after it.
  const compacting = new Set();
  await ctx.session.hook("compaction", ({ sessionID }) => void compacting.add(sessionID));
  await ctx.session.hook("context", ({ sessionID, system }) => {
    if (compacting.delete(sessionID)) on.compacted(sessionID);
    if (on.brief(sessionID)) system.push({ type: "text", text: on.brief(sessionID) });
  });
  await ctx.tool.hook("execute.before", ({ sessionID, tool, input }) => on.beforeTool(sessionID, tool, input));
  await ctx.tool.hook("execute.after", (call) => {
    const context = call.result && on.afterTool(call.sessionID, call.tool, call.input);
    if (!context) return;
    call.result = { ...call.result, content: [...call.result.content, { type: "text", text: afterOutput(context) }] };
  });
  (async () => {
    for await (const { type, data } of ctx.event.subscribe()) {
      if (/^session\.execution\.(succeeded|failed|interrupted)$/.test(type)) on.idle(data.sessionID);
    }
  })().catch(() => {});
}

export default { id: "clew", server, setup };
