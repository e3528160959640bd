// Requests to the server, and the news that each reply brings.

import { query, setText } from "./dom.js";

const GONE =
  "The command has stopped, so nothing more is taken. Run it again, and open the address that it prints.";
const listeners = [];
let nActions = 0;

/** Have a function called with each reply that tells how things stand, and the action behind it. */
export function onNews(listener) {
  listeners.push(listener);
}

/** Return a reply. If the request fails, that has an `error`. */
export async function request(path, body = {}) {
  const options = {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  };
  try {
    const response = await fetch(path, options);
    if (response.status === 403) return { error: GONE };
    return await response
      .json()
      .catch(() => ({ error: `The command failed on that (${response.status}).` }));
  } catch {
    return { error: GONE };
  }
}

/** Ask how things stand. A reply that an action has overtaken is dropped. */
export async function look(key) {
  const before = nActions;
  const reply = await request("state", { key });
  if (before !== nActions) return;
  if (reply.error) setText("problem", reply.error);
  else for (const listener of listeners) listener(reply, null);
}

/** Do something, and return whether it was taken. A name that may be a slip is queried first. */
export async function act(action, body = {}) {
  nActions += 1;
  const reply = await request(action, body);
  nActions += 1;
  if (reply.meant) {
    const choice = await query(reply.error, `Use ${reply.meant}`, "Make the new class");
    if (choice === null) return false;
    return act(action, { ...body, name: choice === 0 ? reply.meant : body.name, is_sure: true });
  }
  setText("error", reply.error ?? "");
  if (reply.error) return false;
  setText("said", reply.said);
  for (const listener of listeners) listener(reply, action);
  return true;
}
