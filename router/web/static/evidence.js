// Fills the evidence panel once the page is up, runs its searches, and puts sources in the draft.

const FIRST_PAUSE_MS = 150;
const LONGEST_PAUSE_MS = 4000;
const MOST_TRIES = 40;

const panel = document.querySelector("[data-evidence]");
if (panel) start(panel);

function start(panel) {
  const partOf = (name) => panel.querySelector(`[data-part=${name}]`);
  const resultsOf = (part) => part.querySelector("[data-results]");
  // Once a reader has used a part, a better order that arrives late must not move it.
  const used = new Set();
  const shown = new Map();
  let latestSearch = 0;

  async function call(address, options) {
    const response = await fetch(address, { headers: { Accept: "application/json" }, ...options });
    const reply = await response.json();
    if (!response.ok) throw new Error(reply.cause, { cause: "refused" });
    return reply;
  }

  function show(part, html) {
    if (shown.get(part) !== html) resultsOf(part).innerHTML = html;
    shown.set(part, html);
  }

  function showFailure(part, error) {
    const notice = document.createElement("p");
    notice.className = "notice warning";
    notice.textContent = error.cause === "refused" ? error.message : panel.dataset.failed;
    show(part, notice.outerHTML);
  }

  async function fill(tries = 0) {
    try {
      const { finished, parts } = await call(panel.dataset.evidence + (tries ? "?again" : ""));
      for (const [name, html] of Object.entries(parts)) {
        const part = partOf(name);
        const isRead = part.querySelector(".sources:hover, .sources:focus-within");
        if (!used.has(part) && !isRead) show(part, html);
      }
      const pause = Math.min(FIRST_PAUSE_MS * 1.5 ** tries, LONGEST_PAUSE_MS);
      if (!finished && tries < MOST_TRIES) setTimeout(fill, pause, tries + 1);
    } catch (error) {
      if (!tries) showFailure(partOf("precedents"), error);
    }
  }

  async function search(form, button) {
    const from = form.closest("[data-part]");
    const turn = ++latestSearch;
    resultsOf(from).ariaBusy = "true";
    try {
      const body = new URLSearchParams(new FormData(form, button));
      const { parts } = await call(form.action, { method: "POST", body });
      if (turn !== latestSearch) return;
      const [[name, html]] = Object.entries(parts);
      const part = partOf(name);
      used.add(part);
      show(part, html);
      part.open = true;
      // A button among the results may have just been replaced, or led to another part.
      if (!form.matches(".fields")) part.querySelector("summary").focus();
    } catch (error) {
      showFailure(from, error);
    } finally {
      resultsOf(from).ariaBusy = "false";
    }
  }

  function add(cited) {
    const box = document.querySelector("#edited") ?? document.querySelector("#text");
    box.closest("details")?.setAttribute("open", "");
    if (!box.dataset.visited) box.setSelectionRange(box.value.length, box.value.length);
    box.focus();
    const before = box.value.slice(0, box.selectionEnd);
    // A selection is left alone: a source is added, and replaces nothing.
    box.setSelectionRange(before.length, before.length);
    // Unlike setRangeText, this can be undone with Ctrl+Z, and the editor saves it.
    document.execCommand("insertText", false, (/\S$/.test(before) ? " " : "") + cited + "\n");
    panel.querySelector("[data-news]").textContent = panel.dataset.added;
  }

  document.addEventListener("focusin", ({ target }) => {
    if (target.matches("textarea")) target.dataset.visited = "yes";
  });
  panel.addEventListener("click", ({ target }) => {
    if (target.closest(".sources")) used.add(target.closest("[data-part]"));
  });
  panel.addEventListener("submit", (event) => {
    event.preventDefault();
    // The editor would take this for leaving the page.
    event.stopPropagation();
    if ("add" in event.target.dataset) add(event.submitter.value);
    else search(event.target, event.submitter);
  });

  // A phone has room for one part at a time.
  if (matchMedia("(width >= 58rem)").matches) {
    for (const part of panel.querySelectorAll("[data-part]")) part.open = true;
  }
  if (panel.open) fill();
  else panel.addEventListener("toggle", () => fill(), { once: true });
}
