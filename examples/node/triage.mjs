// Sorts a support ticket. Reads one JSON object on stdin and writes one on stdout; logs go to stderr.
import { json } from "node:stream/consumers";

const TEAMS = {
  security: /hacked|phishing|not me/i,
  billing: /invoice|charged|refund/i,
  technical: /error|crash|down|log in/i,
};
const PROMPT = `Sort this support ticket. Reply with only JSON:
{"team": "security" | "billing" | "technical" | "general", "urgent": true | false}`;

function byRules(ticket) {
  const team = Object.keys(TEAMS).find((name) => TEAMS[name].test(ticket)) ?? "general";
  return { output: { team, urgent: team === "security" || /everyone|all our/i.test(ticket) } };
}

// Exit status 75 asks evalkit to retry, and 77 says that the key was refused.
function giveUp(status, cause, retryAfter) {
  console.error(cause);
  process.exitCode = status;
  return { retry_after: retryAfter };
}

async function byModel(ticket, model) {
  const base = process.env.OPENAI_BASE_URL ?? "https://api.openai.com/v1";
  const messages = [
    { role: "system", content: PROMPT },
    { role: "user", content: ticket },
  ];
  let reply;
  try {
    reply = await fetch(`${base}/chat/completions`, {
      method: "POST",
      headers: { authorization: `Bearer ${process.env.OPENAI_API_KEY}`, "content-type": "application/json" },
      body: JSON.stringify({ model, messages, response_format: { type: "json_object" } }),
    });
  } catch (error) {
    return giveUp(75, error.message);
  }
  if (reply.ok) return reply.json(); // evalkit reads a raw chat completion, usage and model included
  if (reply.status === 401) return giveUp(77, "Check OPENAI_API_KEY.");
  const busy = reply.status === 429 || reply.status >= 500;
  return giveUp(busy ? 75 : 1, await reply.text(), reply.headers.get("retry-after"));
}

const { input } = await json(process.stdin);
const model = process.env.TRIAGE_MODEL;
console.log(JSON.stringify(model ? await byModel(input, model) : byRules(input)));
