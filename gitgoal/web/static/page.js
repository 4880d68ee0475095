// Sends the forms and keeps the page up to date. All HTML comes from the server; text is only ever set as text.

const POLL_MS = 1000;
const TOAST_MS = 5000;
const byId = (id) => document.getElementById(id);
const regions = (root) => [...root.querySelectorAll("[data-live]")];

// Each live region as the server last sent it.
const served = new Map(regions(document).map((region) => [region.id, region.outerHTML]));
let version = null;
let updating = Promise.resolve();
let toastTimer;

function isEdited(field) {
  return field.type === "checkbox" ? field.checked !== field.defaultChecked : field.value !== field.defaultValue;
}

function holdsTypedText(root) {
  return [...root.querySelectorAll("input, textarea")].some(isEdited);
}

function replace(region, fresh) {
  const focused = region.contains(document.activeElement) && document.activeElement.id;
  const opened = [...region.querySelectorAll("details[open]")].map((details) => details.id);
  const chosen = [...region.querySelectorAll("select")].map((select) => [select.id, select.value]);
  const scrolled = [...region.querySelectorAll(".tail[id]")].map((box) => [box.id, box.scrollTop]);
  region.replaceWith(fresh);
  for (const id of opened) byId(id)?.setAttribute("open", "");
  for (const [id, value] of chosen) if (byId(id)) byId(id).value = value;
  for (const [id, top] of scrolled) byId(id)?.scrollTo(0, top);
  if (focused) byId(focused)?.focus({ preventScroll: true });
}

function show(page) {
  // The goal was removed or broke, or is back: the two views have few regions in common.
  const sameView = page.querySelector("main").dataset.view === byId("main").dataset.view;
  if (!sameView && !holdsTypedText(document)) return location.reload();
  document.title = page.title;
  for (const fresh of regions(page)) {
    const region = byId(fresh.id);
    if (!region || served.get(fresh.id) === fresh.outerHTML || holdsTypedText(region)) continue;
    served.set(fresh.id, fresh.outerHTML);
    replace(region, fresh);
  }
  showConflict();
}

function showConflict() {
  const onDisk = byId("on-disk");
  if (onDisk) onDisk.hidden = onDisk.dataset.seen === byId("editor").elements.seen.value;
}

async function fetchPage() {
  let connected = false;
  try {
    const response = await fetch(location.href, { headers: version ? { "If-None-Match": version } : {} });
    if (response.status !== 304 && response.status !== 403) {
      show(new DOMParser().parseFromString(await response.text(), "text/html"));
      version = response.headers.get("ETag");
    }
    connected = response.status !== 403;
  } catch {
    // The server has stopped, which the line below says.
  }
  const light = byId("connection");
  const label = connected ? "Live" : "Stopped: run git goal web again";
  if (light.textContent !== label) light.textContent = label;
  light.classList.toggle("bad", !connected);
}

// One at a time, so that an older answer never lands on a newer one.
function update({ afresh = false } = {}) {
  updating = updating.then(() => {
    if (afresh) version = null;
    return fetchPage();
  });
  return updating;
}

async function follow() {
  const started = performance.now();
  if (!document.hidden) await update();
  // A large repository is asked less often.
  setTimeout(follow, Math.max(POLL_MS, 3 * (performance.now() - started)));
}

function toast(text, { lasting = false } = {}) {
  clearTimeout(toastTimer);
  byId("toast").textContent = text;
  byId("toast").className = lasting ? "bad" : "";
  if (text && !lasting) toastTimer = setTimeout(() => toast(""), TOAST_MS);
}

function askToAccept(asker, answer) {
  const form = byId("accept").querySelector("form");
  const items = answer.changes.map((text) => Object.assign(document.createElement("li"), { textContent: text }));
  form.querySelector("ul").replaceChildren(...items);
  form.action = asker.action;
  form.elements.answer.value = asker.elements.answer?.value ?? "";
  form.onreset = () => asker.reset();
  form.elements.accept.value = answer.accept;
  byId("accept").showModal();
}

async function post(address, body) {
  try {
    const response = await fetch(address, { method: "POST", body });
    const type = response.headers.get("Content-Type");
    if (type.includes("json")) return await response.json();
    return { error: type.includes("html") ? "That failed; see the server's terminal" : await response.text() };
  } catch {
    return { error: "The server cannot be reached", hint: "Copy your text, and run git goal web again." };
  }
}

async function send(form, submitter) {
  const complaint = form.querySelector(".error");
  form.ariaBusy = "true";
  const answer = await post(form.action, new URLSearchParams(new FormData(form, submitter)));
  form.removeAttribute("aria-busy");
  const error = answer.error ? `${answer.error.replace(/\.$/, "")}. ${answer.hint ?? ""}` : "";
  if (complaint) complaint.textContent = error;
  if (answer.changes) return askToAccept(form, answer);
  if (error) {
    toast(complaint ? "" : error, { lasting: true });
    complaint?.scrollIntoView({ block: "nearest" });
  } else if (answer.go) {
    form.removeAttribute("data-precious");
    sessionStorage.setItem("answer", JSON.stringify(answer));
    return location.assign(answer.go);
  } else {
    form.reset();
    form.closest("dialog")?.close();
  }
  await update({ afresh: true });
  if (!error) announce(answer);
}

function announce({ message, warnings }) {
  toast([message, ...warnings].join("\n"), { lasting: warnings.length > 0 });
}

document.addEventListener("submit", (event) => {
  event.preventDefault();
  if (!event.target.ariaBusy && event.submitter?.ariaDisabled !== "true") send(event.target, event.submitter);
});

document.addEventListener("click", ({ target }) => {
  if (target.dataset.open) byId(target.dataset.open).showModal();
  if ("close" in target.dataset) target.closest("dialog").close();
  if (target.id === "toast") toast("");
  if ("rebase" in target.dataset || "discard" in target.dataset) {
    const editor = byId("editor");
    if ("rebase" in target.dataset) editor.elements.seen.value = byId("on-disk").dataset.seen;
    else editor.reset();
    served.delete(editor.id);
    editor.querySelector(".error").textContent = "";
    editor.elements.text.focus();
    update({ afresh: true });
  }
});

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") toast("");
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) event.target.form?.requestSubmit();
});

addEventListener("beforeunload", (event) => {
  if ([...document.querySelectorAll("[data-precious]")].some(holdsTypedText)) event.preventDefault();
});

const carried = sessionStorage.getItem("answer");
sessionStorage.removeItem("answer");
if (carried) announce(JSON.parse(carried));
setTimeout(follow, POLL_MS);
