const TYPING_PAUSE_MS = 300;
const get = (id) => document.getElementById(id);
const controls = [...document.querySelectorAll("form [name]")];
let pause, pending, records = [];

/** What the user has set. A slider at zero, like an empty field, leaves the choice to the server. */
function parameters() {
  const values = controls.map(({ name, type, value }) => [name, type === "range" ? Number(value) : value.trim()]);
  return Object.fromEntries(values.filter(([, value]) => value));
}

async function request(text, signal) {
  const headers = { "Content-Type": "application/json" };
  if (get("token")) headers.Authorization = `Bearer ${get("token").value.trim().replace(/[^ -~]/g, "?")}`;
  const body = JSON.stringify({ inputs: text, parameters: parameters() });
  const response = await fetch("extract", { method: "POST", headers, body, signal }).catch(() => {
    throw new Error("The server can't be reached.");
  });
  if (response.ok) return response.json();
  if (response.status === 401) throw new Error("Enter this server's token.");
  const failure = await response.json().catch(() => ({})); // a proxy's may not be JSON
  throw new Error(failure.error ?? `The server answered ${response.status}.`);
}

async function extract() {
  clearTimeout(pause);
  pending?.abort();
  const { signal } = (pending = new AbortController());
  const text = get("text").value;
  if (!text.trim()) return show({ status: "Paste a text, or pick an example." });
  get("results").ariaBusy = "true";
  get("status").textContent = "Extracting…";
  try {
    const found = await request(text, signal);
    show({ text, found, status: `${found.length || "No"} keyphrase${found.length === 1 ? "" : "s"}.` });
  } catch (error) {
    if (!signal.aborted) show({ error: error.message });
  }
}

function show({ text = "", found = [], status = "", error = "" }) {
  records = found;
  get("results").ariaBusy = "false";
  get("status").textContent = status;
  get("error").textContent = error;
  get("phrases").replaceChildren(gathered(found.map(row)));
  get("marked").replaceChildren(gathered(runs(text, found)));
  for (const id of ["table", "marked", "copy"]) get(id).hidden = !found.length;
}

function row(record, rank) {
  const line = document.createElement("tr");
  const phrase = mark(record.label ?? record.keyphrase, rank);
  phrase.dir = "auto";
  line.insertCell().append(phrase);
  for (const textContent of [record.score.toFixed(2), record.mentions.length]) {
    Object.assign(line.insertCell(), { textContent, className: "number" });
  }
  return line;
}

/** The text as strings and marks. Where mentions overlap, the better phrase shows. */
function* runs(text, found) {
  const characters = Array.from(text); // offsets count code points, and a string's indices don't
  const ranks = new Int32Array(characters.length).fill(-1);
  for (let rank = found.length - 1; rank >= 0; rank--) {
    for (const [start, end] of found[rank].mentions) ranks.fill(rank, start, end);
  }
  for (let start = 0, end = 1; end <= characters.length; end++) {
    if (ranks[end] === ranks[start]) continue;
    const run = characters.slice(start, end).join("");
    yield ranks[start] < 0 ? run : mark(run, ranks[start]);
    start = end;
  }
}

function mark(textContent, rank) {
  const element = Object.assign(document.createElement("mark"), { textContent });
  element.style.setProperty("--rank", rank);
  return element;
}

function gathered(nodes) {
  const fragment = new DocumentFragment();
  for (const node of nodes) fragment.append(node);
  return fragment;
}

async function copy() {
  const lines = records.map((record) => (record.label ?? record.keyphrase).replace(/\s+/g, " ")).join("\n");
  try {
    await navigator.clipboard.writeText(lines);
  } catch {
    // Over plain HTTP from another machine, only the older way is allowed.
    const field = document.body.appendChild(Object.assign(document.createElement("textarea"), { value: lines }));
    field.focus({ preventScroll: true });
    field.select();
    const copied = document.execCommand("copy");
    field.remove();
    get("copy").focus();
    if (!copied) return (get("error").textContent = "The browser did not allow copying.");
  }
  get("status").textContent = "Copied, one phrase on each line.";
}

function showValues() {
  for (const output of document.querySelectorAll("output")) {
    const slider = get(output.htmlFor.value);
    output.value = slider.ariaValueText = Number(slider.value) ? slider.value : "auto";
  }
}

get("form").addEventListener("input", () => {
  showValues();
  clearTimeout(pause);
  pause = setTimeout(extract, TYPING_PAUSE_MS);
});
get("form").addEventListener("submit", async (event) => {
  event.preventDefault();
  await extract();
  get("results").scrollIntoView({ block: "nearest" }); // on a phone it lies below the form
});
for (const button of document.querySelectorAll("[data-example]")) {
  button.addEventListener("click", () => {
    get("text").value = button.dataset.example;
    get("form").requestSubmit();
  });
}
get("copy").addEventListener("click", copy);
showValues();
extract();
