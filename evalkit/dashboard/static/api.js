// The server's answers, and the pages' addresses.

async function ask(path, options) {
  const response = await fetch(`/api${path}`, options).catch(() => {
    throw new Error("The server does not answer.");
  });
  if (response.ok) return response;
  const { error } = await response.json().catch(() => ({}));
  throw Object.assign(new Error(error ?? `The server answered ${response.status}.`), {
    status: response.status,
  });
}

export const getJson = async (path) => (await ask(path)).json();
export const getText = async (path) => (await ask(path)).text();

export async function send(method, path, body = {}) {
  const headers = { "Content-Type": "application/json" };
  return (await ask(path, { method, headers, body: JSON.stringify(body) })).json();
}

export function withQuery(path, values) {
  const query = String(
    new URLSearchParams(Object.entries(values).filter(([, value]) => value != null && value !== "")),
  );
  return query ? `${path}?${query}` : path;
}

export const currentQuery = () => Object.fromEntries(new URLSearchParams(location.search));
export const changeQuery = (change) =>
  location.assign(withQuery(location.pathname, { ...currentQuery(), page: "", ...change }));

/** Links keep the branch and the period. */
function scoped(path, values) {
  const { branch, days } = currentQuery();
  return withQuery(path, { branch, days, ...values });
}

export const suiteAddress = (suite) => scoped(`/suites/${suite}`);
export const rowAddress = (suite, row, scope) => scoped(`/suites/${suite}/row`, { row, ...scope });
export const runAddress = (name) => `/runs/${encodeURIComponent(name)}`;
export const comparisonAddress = (baseline, current) => withQuery("/compare", { baseline, current });
