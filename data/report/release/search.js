// The item browser. Its state lives in the address: #ID, or #?show=rejects&reason=schema.

const PAGE_SIZE = 25;
const form = byId("filters");
const fields = [...form.elements].filter((field) => field.name);
const facets = fields.filter((field) => field.type === "select-one" && field.name !== "show");
let filters = new URLSearchParams();
let page = 0;

const searchable = new WeakMap();
function words(record) {
  if (!searchable.has(record)) {
    const calls = (record.gold ?? []).flatMap((call) => [call.tool, call.arguments, call.result]);
    const steps = record.trail.map((step) => step.detail);
    const turns = (record.history ?? []).map((turn) => turn.content);
    const own = [record.id, record.request, toolId(record), record.reason, record.detail];
    searchable.set(record, [...own, ...turns, ...calls, ...steps].join("\n").toLowerCase());
  }
  return searchable.get(record);
}

function matches(record) {
  const terms = (filters.get("q") ?? "").toLowerCase().split(/\s+/).filter(Boolean);
  const holds = (name) => !filters.get(name) || [record[name]].flat().includes(filters.get(name));
  return (
    holds("id") &&
    facets.every((field) => holds(field.name)) &&
    terms.every((term) => words(record).includes(term))
  );
}

function showFilters(records) {
  for (const field of facets) {
    const chosen = filters.get(field.name) ?? "";
    const server = field.name === "tool" && filters.get("server");
    const within = server ? records.filter((record) => record.server === server) : records;
    const values = new Set([chosen, ...within.flatMap((record) => record[field.name])].filter(Boolean));
    field.replaceChildren(new Option("All", ""), ...[...values].sort().map((v) => new Option(v, v)));
    field.value = chosen;
    field.parentElement.hidden = values.size === 0;
  }
}

function render() {
  const set = filters.get("show") === "rejects" ? "rejects" : "items";
  const [records, total] = [data[set], data.totals[set]];
  const found = records.filter(matches);
  const start = page * PAGE_SIZE;
  const shown = found.slice(start, start + PAGE_SIZE);
  form.elements.show.value = set;
  showFilters(records);

  const partial = records.length < total;
  const all = amount(records.length, `${partial ? "embedded " : ""}${set.slice(0, -1)}`);
  const id = filters.get("id") ? `, with the id ${filters.get("id")}` : "";
  byId("found").textContent = `${amount(found.length)} of ${all}${id}`;
  byId("clear").hidden = ![...filters].some(([name, value]) => name !== "show" && value);
  const nothing = total
    ? `No match${partial ? " among those embedded. The Parquet files have the rest" : ""}.`
    : `This release has no ${set}.`;
  const views = shown.map((record) => recordView(record, found.length === 1));
  byId("results").replaceChildren(...(views.length ? views : [el("p.empty", {}, nothing)]));

  byId("pager").hidden = found.length <= PAGE_SIZE;
  byId("range").textContent = `${amount(start + 1)}–${amount(start + shown.length)}`;
  byId("previous").disabled = page === 0;
  byId("next").disabled = start + PAGE_SIZE >= found.length;
}

function apply(chosen) {
  filters = new URLSearchParams(chosen);
  page = 0;
  render();
}

function choose(chosen) {
  apply(chosen);
  history.replaceState(null, "", `#?${filters}`);
}

function goToResults() {
  byId("items").scrollIntoView();
  byId("found").focus({ preventScroll: true });
}

function followAddress() {
  const fragment = location.hash.slice(1);
  if (!fragment || byId(fragment)) return;
  // Unlike decodeURIComponent, URLSearchParams accepts a stray %.
  apply(fragment.startsWith("?") ? fragment : `id=${fragment.replaceAll("&", "%26")}`);
  form.elements.q.value = filters.get("q") ?? "";
  goToResults();
}

function turnPage(step) {
  page += step;
  render();
  goToResults();
}

form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("input", ({ target }) => {
  // A choice that would leave nothing to show goes with the choice that it rested on.
  const oneSided = ["difficulty", "language", "tactics", "split", "reason", "stage"];
  const stale = { show: oneSided, server: ["tool"] }[target.name];
  const kept = fields.filter((field) => field.value && !stale?.includes(field.name));
  choose(kept.map((field) => [field.name, field.value]));
});
byId("clear").addEventListener("click", () => {
  form.elements.q.value = "";
  choose({ show: form.elements.show.value });
  form.elements.q.focus();
});
byId("previous").addEventListener("click", () => turnPage(-1));
byId("next").addEventListener("click", () => turnPage(1));
addEventListener("hashchange", followAddress);
// A link to the address that is already shown fires no hashchange.
addEventListener("click", ({ target }) => {
  if (target.closest("a")?.hash === location.hash) followAddress();
});

render();
followAddress();
