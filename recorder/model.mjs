// A chat-completions server on loopback, whose answers are scripted by the lines of a scenario.
import { createServer } from "node:http";

// The answer to a turn's nth call. A line's `script` comes first, one item a call, and then its `reply`. An item
// is text, a tool call `{tool, arguments, text}` or a failure `{status, error}`. The last answer is repeated.
export function scriptedAnswer({ script = [], reply = "ok", by_tool }, nth) {
  const ending = by_tool ? [{ tool: "message", arguments: { action: "send", message: reply } }, "NO_REPLY"] : [reply];
  const answers = [...script, ...ending];
  return answers[Math.min(nth, answers.length - 1)];
}

export async function startModel(answerTo) {
  let calls = 0;
  const server = createServer(async (request, response) => {
    const chunks = [];
    for await (const chunk of request) chunks.push(chunk);
    const body = Buffer.concat(chunks).toString() || "{}";
    const answer = answerTo(JSON.parse(body));
    if (answer.status) {
      response.writeHead(answer.status, { "content-type": "application/json" });
      response.end(JSON.stringify({ error: { message: answer.error ?? "scripted failure" } }));
    } else {
      response.writeHead(200, { "content-type": "text/event-stream" });
      response.end(stream(answer, body, `call${++calls}`));
    }
  });
  await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
  server.unref();
  return `http://127.0.0.1:${server.address().port}/v1`;
}

function stream(answer, requestBody, id) {
  const output = answer.tool ? JSON.stringify(answer.arguments ?? {}) : answer;
  const said = answer.tool
    ? { content: answer.text, tool_calls: [{ index: 0, id, type: "function", function: { name: answer.tool, arguments: output } }] }
    : { content: output };
  const [prompt_tokens, completion_tokens] = [requestBody, output].map((text) => Math.ceil(text.length / 4));
  const counts = { prompt_tokens, completion_tokens, prompt_tokens_details: { cached_tokens: prompt_tokens >> 1 } };
  const event = (delta, finish_reason, usage) => {
    const choices = [{ index: 0, delta, finish_reason }];
    return `data: ${JSON.stringify({ id: "scripted", object: "chat.completion.chunk", model: "scripted", choices, usage })}\n\n`;
  };
  return event({ role: "assistant", ...said }, null) + event({}, answer.tool ? "tool_calls" : "stop", counts) + "data: [DONE]\n\n";
}
