// Calling the control API.

const TOKEN = "mockarm-token";
const PATIENCE = 30_000;

export const sandbox = new URLSearchParams(location.search).get("sandbox");

/** Before a `mockarm` command, this aims it at what the page shows. */
export const variables = `MOCKARM_URL=https://${location.host}${/^[\w-]+$/.test(sandbox ?? "") ? ` MOCKARM_SANDBOX=${sandbox}` : ""}`;

/** `status` is 0 if nothing answered. */
export class Refusal extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export const get = (path, query) => call("GET", path, query);

export const post = (path, body) => call("POST", path, {}, JSON.stringify(body));

/** It lasts as long as the tab, and is never part of an address. */
export const setToken = (token) => sessionStorage.setItem(TOKEN, token);

export const hasToken = () => Boolean(sessionStorage.getItem(TOKEN));

async function call(method, path, query, body) {
  const parameters = new URLSearchParams({ ...query, ...(sandbox && { sandbox }) });
  const headers = hasToken() ? { Authorization: `Bearer ${sessionStorage.getItem(TOKEN)}` } : {};
  let response, answer;
  try {
    response = await fetch(`${path}?${parameters}`, { method, headers, body, signal: AbortSignal.timeout(PATIENCE) });
    answer = await response.json();
  } catch {
    throw new Refusal(0, "The server does not answer.");
  }
  if (!response.ok) throw new Refusal(response.status, String(answer.error?.message ?? answer.error));
  return answer;
}
