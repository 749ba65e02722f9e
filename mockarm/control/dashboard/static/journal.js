// The page's copy of a journal, built from the answers of `GET /changes`.

const MOST_KEPT = 50_000;

export class Journal {
  /** Exchanges, as they began. Those in flight have no `ended`. */
  rows = [];
  operations = new Map();
  findings = [];
  summary = null;
  now = 0;
  /** When the first exchange began. */
  start = 0;
  /** Grows whenever the rows, the operations or the findings change. */
  version = 0;
  #open = "";

  apply({ now, table, in_flight, operations, findings, summary }) {
    Object.assign(this, { now, findings, summary });
    const open = JSON.stringify([in_flight, operations, findings]);
    if (!table.rows.length && open === this.#open) return;
    this.#open = open;
    this.rows = [...this.rows.filter((row) => row.ended), ...rowsOf(table), ...in_flight];
    this.rows.sort((one, other) => one.number - other.number);
    for (const operation of operations) this.operations.set(operation.id, operation);
    this.start ||= this.rows[0]?.started ?? 0;
    this.#trim();
    this.version++;
  }

  row(number) {
    return this.rows.find((row) => row.number === number);
  }

  #trim() {
    if (this.rows.length <= MOST_KEPT) return;
    const old = this.rows.length - MOST_KEPT;
    const oldest = this.rows[old].started;
    this.rows = this.rows.filter((row, place) => place >= old || !row.ended);
    for (const [id, { ended }] of this.operations) if (ended && ended < oldest) this.operations.delete(id);
  }
}

/** One word for how an exchange went. A read that finds nothing is how clients check, so it is no error. */
export function kindOf(row) {
  if (!row.ended) return "open";
  if (row.outcome.length > 3) return "broken";
  const reads = row.method === "GET" || row.method === "HEAD";
  if (row.status >= 400) return reads && row.status === 404 ? "absent" : "error";
  return reads || !row.resource ? "read" : "write";
}

export const hasFailed = (row) => ["error", "broken"].includes(kindOf(row));

function rowsOf({ columns, indexed, texts, rows }) {
  const isText = columns.map((column) => indexed.includes(column));
  const blank = Object.fromEntries(columns.map((column) => [column, null]));
  return rows.map((values) => {
    const row = { ...blank };
    for (let at = 0; at < columns.length; at++) row[columns[at]] = isText[at] ? texts[values[at]] : values[at];
    return row;
  });
}
