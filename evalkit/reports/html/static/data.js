// Reads what ../data.py writes.

function parseEntry(json, suites) {
  const [
    suite,
    id,
    status,
    blocks,
    passed,
    failed,
    errored,
    score,
    seen,
    line,
    tags,
    failing,
    usd,
    seconds,
    asked,
  ] = JSON.parse(json);
  const comparison = seen && {
    before: { passed: seen[0], of: seen[1] },
    after: { passed: seen[2], of: seen[3] },
    assertion: seen[4],
  };
  const counts = { passed, failed, errored, score, comparison, usd, seconds };
  return { suite: suites[suite], id, status, blocks, line, tags, failing, asked, ...counts };
}

/** The run's summary, with `rows` in the order in which they matter. */
export function parseReport(text) {
  const [head, ...lines] = text.split("\n");
  const report = { ...JSON.parse(head), rows: [] };
  report.suites.forEach((suite, number) => {
    Object.assign(suite, { number, added: new Set(suite.added), rows: new Map() });
  });
  for (const line of lines.filter(Boolean)) {
    const tab = line.indexOf("\t");
    const row = parseEntry(line.slice(0, tab), report.suites);
    row.rank = report.rows.length;
    row.stored = line.slice(tab + 1);
    row.isWhole = row.stored.startsWith('{"record"');
    row.suite.rows.set(row.id, row);
    report.rows.push(row);
  }
  return report;
}

// A 20-digit order number in a tool's arguments must not be rounded.
function keepLongIntegers(key, value, context) {
  const isLong = typeof value === "number" && /^-?\d{16,}$/.test(context?.source ?? "");
  return isLong && JSON.rawJSON ? JSON.rawJSON(context.source) : value;
}

/** {record, samples, baseline, excerpt} */
export function parseDetail(json) {
  const detail = JSON.parse(json, keepLongIntegers);
  detail.samples.sort((first, second) => first.index - second.index);
  return detail;
}

function gatherWords(value, words) {
  if (value != null && typeof value === "object")
    Object.values(value).forEach((item) => gatherWords(item, words));
  else if (value != null) words.add(value);
  return words;
}

/** All that was asked, answered and said about a row, in lower case. Worked out at the first search. */
export function searchableText(row) {
  if (row.searchable === undefined) {
    const { record = {}, samples = [] } = JSON.parse(row.stored || "{}");
    const said = samples.map(({ response, error, results = [] }) => [
      [response?.output, response?.tool_calls, response?.messages?.map((message) => message.content), error],
      results.map((result) => [result.message, result.reasoning]),
    ]);
    const asked = [row.id, row.tags, row.asked, record.input, record.expected, record.messages];
    row.searchable = [...gatherWords([asked, said], new Set())].join("\n").toLowerCase();
  }
  return row.searchable;
}

/** The suites that are variants of the same spec as this one, itself included. */
export function variantsOf(report, suite) {
  return report.suites.filter((other) => other.name === suite.name);
}
