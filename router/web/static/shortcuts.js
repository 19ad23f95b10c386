// Keyboard shortcuts, and guards against sending a form twice or leaving one half written.
// Keys are known by their place (`event.code`), so they work on an Arabic keyboard too.

const all = (selector, root = document) => [...root.querySelectorAll(selector)];

function step(by) {
  const stops = all("[data-stop]");
  const current = document.querySelector("[data-current]");
  const next = stops[stops.indexOf(current) + by];
  if (!next) return;
  next.focus();
  next.scrollIntoView({ block: "nearest" });
}

document.addEventListener("focusin", ({ target }) => {
  const stop = target.closest("[data-stop]");
  if (!stop) return;
  document.querySelector("[data-current]")?.removeAttribute("data-current");
  stop.setAttribute("data-current", "");
});

function activate(element) {
  if (element.matches("details")) {
    element.open = !element.open;
    (element.querySelector("select, textarea") ?? element).focus();
  } else if (element.matches("textarea")) {
    element.focus();
  } else {
    element.click();
  }
}

// Inside a list, a key acts on the marked row alone.
function bound(code) {
  return all(`[data-key="${CSS.escape(code.replace("Numpad", "Digit"))}"]`).find(
    (element) => element.closest("[data-scope]")?.hasAttribute("data-current") ?? true,
  );
}

document.addEventListener("keydown", (event) => {
  const { target, code } = event;
  const isTyping = target.matches("textarea, select, input:not([type=checkbox])");
  if (event.repeat || event.isComposing || event.altKey) return;
  if (event.ctrlKey || event.metaKey) {
    if (event.key !== "Enter") return;
    // From inside a form, only that form is ever sent.
    const fold = target.closest("form, details");
    (fold ? fold.querySelector("[data-send]") : document.querySelector("[data-send=page]"))?.click();
  } else if (isTyping) {
    if (code === "Escape") target.blur();
    return;
  } else if (code === "KeyJ" || code === "KeyK") {
    step(code === "KeyJ" ? 1 : -1);
  } else if (bound(code)) {
    activate(bound(code));
  } else {
    return;
  }
  event.preventDefault();
});

document.querySelector("[data-tick-all]")?.addEventListener("click", () => {
  const boxes = all("input[name=ticked]");
  const tick = boxes.some((box) => !box.checked);
  for (const box of boxes) box.checked = tick;
});

// A second tap is ignored for a while, not for ever: the first may have been lost on the way.
const PATIENCE_MS = 5000;
let sending = null;

window.addEventListener("submit", (event) => {
  if (event.defaultPrevented) return;
  if (sending) return event.preventDefault();
  sending = event.target;
  setTimeout(() => (sending = null), PATIENCE_MS);
});
window.addEventListener("pageshow", () => (sending = null));

window.addEventListener("beforeunload", (event) => {
  const isUnsent = (box) =>
    box.form !== sending && box.checkVisibility?.() && box.value.trim() && box.value !== box.defaultValue;
  if (all("textarea:not([data-autosave] textarea)").some(isUnsent)) event.preventDefault();
});
