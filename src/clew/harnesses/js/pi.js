const EDITORS = ["edit", "write"];

export default function (pi) {
  const send = (event, { cwd, hasUI, sessionManager: session }, fields) =>
    hook(event.type, {
      conversation: session.getSessionId(),
      transcript: session.getSessionFile(),
      cwd,
      hasUI,
      ...fields,
    });

  for (const name of ["session_start", "agent_end", "session_compact", "session_shutdown"]) {
    pi.on(name, (event, ctx) => void send(event, ctx, { reason: event.reason }));
  }
  pi.on("before_agent_start", (event, ctx) => {
    const { context } = send(event, ctx);
    if (context) return { message: { customType: "clew", content: context, display: false } };
  });
  pi.on("tool_call", (event, ctx) => {
    if (!EDITORS.includes(event.toolName)) return;
    const { denial } = send(event, ctx, { tool: event.toolName, input: event.input });
    if (denial) return { block: true, reason: denial };
  });
  pi.on("tool_result", (event, ctx) => {
    const { context } = send(event, ctx, { tool: event.toolName, input: event.input });
    if (context) return { content: [...event.content, { type: "text", text: afterOutput(context) }] };
  });
}
