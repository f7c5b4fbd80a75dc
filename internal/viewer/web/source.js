// The two sources of runs: the server, and the data in an exported file.

/**
 * @param {string} path
 * @param {Record<string, string>} query
 */
function apiURL(path, query = {}) {
  return `/api/${path}?` + new URLSearchParams({...query, token: new URLSearchParams(location.search).get('token') ?? ''});
}

/**
 * @param {string} url
 * @param {RequestInit} [init]
 */
async function ask(url, init) {
  const response = await fetch(url, init).catch(error => {
    throw error.name === 'AbortError' ? error : new Error('mcpotel ui has stopped. This is what it last sent.');
  });
  if (!response.ok) throw new Error((await response.text()).trim());
  return response;
}

/** @returns {Source} */
function servedSource() {
  /** @type {(...args: Parameters<typeof apiURL>) => Promise<any>} */
  const get = async (path, query) => (await ask(apiURL(path, query))).json();
  return {
    runs: () => get('runs'),
    document: id => get('runs/' + id),
    frames: ({id, stamp}) => get(`runs/${id}/frames`, {stamp}),
    detail: ({id, stamp}, view, key) => get(`runs/${id}/detail`, {stamp, view, key}),
    match: ({id, stamp}, view, filter) => get(`runs/${id}/match`, {stamp, view, filter}),
  };
}

/**
 * @param {Saved[]} saved
 * @returns {Source}
 */
function savedSource(saved) {
  const find = (/** @type {string} */ id) => /** @type {Saved} */ (saved.find(s => s.document.run.id === id));
  return {
    runs: async () => saved.map(s => s.document.run),
    document: async id => find(id).document,
    frames: async run => find(run.id).frames,
    detail: async (run, view, key) => find(run.id).details[view][key],
    match: async (run, view, filter) => matchSaved(find(run.id), view, filter),
  };
}

/**
 * The filter language needs the spans, which a file has not. This is the part of it that rows can answer.
 * @param {Saved} saved
 * @param {string} view
 * @param {string} filter
 */
function matchSaved({document: doc, frames, details}, view, filter) {
  const findings = findingsByCall(doc);
  /** @type {Record<string, (row: Row) => (string | undefined)[]>} */
  const fields = {
    tool: row => [row.id || row.dir ? row.name?.match(/^tools\/call (.*)/s)?.[1] : row.name],
    method: row => [row.name?.split(' ')[0]],
    server: row => [row.server],
    id: row => [row.id],
    status: row => [row.status, {error: 'err', unanswered: 'pending', abandoned: 'pending'}[row.status ?? ''], findings.get(row.key)?.some(f => f.severity !== 'info') ? 'warn' : ''],
    finding: row => (findings.get(row.key) ?? []).flatMap(f => [f.rule, f.rule.split('.')[0]]),
  };
  const tests = (filter.match(/(?:"[^"]*"|\S)+/g) ?? []).map(term => {
    const [, field, value] = term.match(/^(?:([a-z.]+):(?!\/\/))?(.*)$/is) ?? [];
    const values = field && Object.hasOwn(fields, field.toLowerCase()) && fields[field.toLowerCase()];
    if (field ? !values : /^(OR|NOT|AND|\(.*|(duration|size)[<>].*)$/i.test(term)) {
      throw new Error(`A file cannot filter by ${term}. It has words and ${Object.keys(fields).join(':, ')}:. mcpotel ui has the rest.`);
    }
    const glob = value.replaceAll('"', '').replace(/[.+?^${}()|[\]\\]/g, '\\$&').replace(/\*+/g, '.*');
    const pattern = new RegExp(values ? `^${glob}$` : glob, 'is');
    const texts = values || (/** @param {Row} row */ row => [row.name, row.text, ...(details.calls[row.key].messages ?? []).map(m => m.text)]);
    return (/** @type {Row} */ row) => texts(row).some(text => text && pattern.test(text));
  });
  const calls = new Set(doc.calls.filter(row => tests.every(test => test(row))).map(row => row.key));
  return view === 'calls' ? [...calls] : frames.filter(row => calls.has(row.call ?? '')).map(row => row.key);
}
