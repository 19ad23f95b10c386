// Saves the answer on the server as it is typed, and puts saved phrases in at the cursor.
// Words that the server has yet to take are also kept in this tab, which outlasts a sign-in.

const PAUSE_MS = 800;
const LONGEST_UNSAVED_MS = 5000;
const RETRY_MS = 5000;
const TIMEOUT_MS = 10000;

const editor = document.querySelector("[data-autosave]");
if (editor) start(editor);

const alike = document.querySelector("[data-alike]");
if (alike) offerGroup(alike).catch(() => {});

async function offerGroup(notice) {
  const response = await fetch(notice.dataset.alike, { headers: { Accept: "application/json" } });
  const { news } = await response.json();
  notice.firstElementChild.textContent = news ?? "";
  notice.hidden = !news;
}

function start(editor) {
  const part = (name) => editor.querySelector(`[data-${name}]`);
  const box = editor.querySelector("textarea");
  const { form } = box;
  const revision = form.elements.revision;
  const backupKey = `draft ${editor.dataset.author} ${editor.dataset.autosave}`;

  let saved = "unsaved" in editor.dataset ? null : box.defaultValue;
  let pause = null;
  let deadline = null;
  let queue = Promise.resolve();
  let mayLeave = false;

  const isUnsaved = () => box.value !== saved;
  const inConflict = () => !part("conflict").hidden;
  const say = (words) => (part("state").textContent = words);

  // Storage may be full or forbidden; the server's draft does not depend on it.
  function storage(use) {
    try {
      return use(sessionStorage);
    } catch {
      return null;
    }
  }

  function backUp() {
    const backup = JSON.stringify({ text: box.value, revision: inConflict() ? "" : revision.value });
    storage((tab) => (isUnsaved() ? tab.setItem(backupKey, backup) : tab.removeItem(backupKey)));
  }

  function showConflict(otherText) {
    part("other").textContent = saved = otherText;
    part("conflict").hidden = false;
    say("");
  }

  async function post(text) {
    const response = await fetch(editor.dataset.autosave, {
      method: "POST",
      headers: { Accept: "application/json" },
      body: new URLSearchParams({
        text,
        revision: revision.value,
        csrf_token: form.elements.csrf_token.value,
      }),
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    const reply = await response.json();
    // A new sign-in has a new token, which every form on this page then needs.
    for (const field of reply.csrf_token ? document.getElementsByName("csrf_token") : []) {
      field.value = reply.csrf_token;
    }
    return { status: response.status, ...reply };
  }

  // Resolves to whether it is safe to leave: false while signed out, offline or in conflict.
  async function saveNow() {
    clearTimeout(pause);
    clearTimeout(deadline);
    deadline = null;
    if (inConflict()) return false;
    if (!isUnsaved()) return true;
    const text = box.value;
    try {
      let reply = await post(text);
      if (reply.status === 400) reply = await post(text);
      if (reply.status >= 500) throw new Error(reply.cause);
      part("signed-out").hidden = reply.status !== 401;
      if (reply.status !== 200) {
        say(reply.status === 401 ? "" : reply.cause);
        // Any other refusal is final, and sending the form shows it with the words kept.
        return reply.status !== 401;
      }
      revision.value = reply.revision;
      if ("other_text" in reply) {
        showConflict(reply.other_text);
        return false;
      }
      saved = text;
      say(isUnsaved() ? editor.dataset.saving : editor.dataset.saved);
      return true;
    } catch {
      say(editor.dataset.offline);
      pause = setTimeout(save, RETRY_MS);
      return false;
    } finally {
      backUp();
    }
  }

  // One at a time, so that each carries the revision that the last one made.
  const save = () => (queue = queue.then(saveNow));

  function changed() {
    mayLeave = false;
    backUp();
    if (inConflict()) return;
    say(isUnsaved() ? editor.dataset.saving : editor.dataset.saved);
    clearTimeout(pause);
    pause = setTimeout(save, PAUSE_MS);
    deadline ??= setTimeout(save, LONGEST_UNSAVED_MS);
  }

  function insert(phrase) {
    box.focus();
    const before = box.value.slice(0, box.selectionStart);
    const text = (before && !/\s$/.test(before) ? "\n" : "") + phrase + (box.value ? "" : "\n");
    // Unlike setRangeText, this can be undone with Ctrl+Z.
    document.execCommand("insertText", false, text);
  }

  box.addEventListener("input", changed);
  window.addEventListener("focus", save);
  window.addEventListener("online", save);
  document.addEventListener("visibilitychange", save);
  window.addEventListener("beforeunload", (event) => {
    if (isUnsaved() && !mayLeave) event.preventDefault();
  });

  const phrases = [...editor.querySelectorAll("[name=phrase]")];
  box.addEventListener("keydown", (event) => {
    const phrase = event.altKey && !event.ctrlKey && phrases[event.code.replace("Digit", "") - 1];
    if (!phrase) return;
    event.preventDefault();
    insert(phrase.value);
  });

  editor.addEventListener("click", (event) => {
    const button = event.target.closest("button");
    if (!button) return;
    event.preventDefault();
    if (button.name === "phrase") return insert(button.value);
    const other = part("other").textContent;
    box.value = { mine: box.value, other, both: `${other}\n\n${box.value}` }[button.dataset.keep];
    saved = other;
    part("conflict").hidden = true;
    changed();
  });

  // Whatever leaves the page waits for the draft to be saved.
  let isWaiting = false;
  async function thenLeave(event, leave) {
    if (mayLeave || !(isUnsaved() || inConflict())) return;
    event.preventDefault();
    if (isWaiting) return;
    isWaiting = true;
    const isSafe = await save();
    isWaiting = false;
    if (!isSafe) return editor.scrollIntoView({ block: "end" });
    mayLeave = true;
    // A form cannot be sent again from within its own submit event.
    setTimeout(leave);
  }
  document.addEventListener("submit", (event) =>
    thenLeave(event, () => event.target.requestSubmit(event.submitter)),
  );
  document.addEventListener("click", (event) => {
    const link = event.target.closest("a[href]:not([target])");
    const isPlain = !(event.ctrlKey || event.metaKey || event.shiftKey);
    // When saving is known to be failing, the browser's own warning lets the mufti choose.
    const isFailing = inConflict() || !part("signed-out").hidden || !navigator.onLine;
    if (link && isPlain && !isFailing) thenLeave(event, () => link.click());
  });

  const backup = JSON.parse(storage((tab) => tab.getItem(backupKey)));
  if (backup && saved !== null && backup.text !== saved) {
    if (saved && backup.revision !== revision.value) showConflict(saved);
    box.value = backup.text;
    box.closest("details")?.setAttribute("open", "");
  }
  if (isUnsaved()) changed();
  else backUp();

  // With a mouse there is no on-screen keyboard to cover the question.
  box.setSelectionRange(box.value.length, box.value.length);
  if ("focus" in box.dataset && matchMedia("(pointer: fine)").matches) {
    box.focus({ preventScroll: true });
  }
}
