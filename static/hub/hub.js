// The pages' small behaviours. Each is switched on by a data attribute.

const on = (type, selector, handle) =>
  document.addEventListener(type, (event) => {
    const element = event.target.closest?.(selector);
    if (element) handle(element, event);
  });

let toastTimer;
function toast(message) {
  const element = document.getElementById("toast");
  element.textContent = message;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (element.textContent = ""), 4000);
}

// `/` focuses the search, and Escape closes a menu.
document.addEventListener("keydown", (event) => {
  const search = document.querySelector("[data-search]");
  if (event.key === "/" && search && !event.target.matches("input, textarea, select")) {
    event.preventDefault();
    search.focus();
    search.select();
  } else if (event.key === "Escape") {
    document.querySelector(".menu[open] summary")?.focus();
    closeMenus();
  }
});

function closeMenus(except) {
  for (const menu of document.querySelectorAll(".menu[open]")) menu.open = menu === except;
}
document.addEventListener("click", (event) => closeMenus(event.target.closest(".menu")));

// Hides each item whose data-filtered lacks one of the words typed.
on("input", "[data-filter]", ({ value }) => {
  const words = value.toLowerCase().split(/\s+/);
  const items = [...document.querySelectorAll("[data-filtered]")];
  for (const item of items) {
    item.hidden = !words.every((word) => item.dataset.filtered.toLowerCase().includes(word));
  }
  document.querySelector("[data-none-found]").hidden = items.some((item) => !item.hidden);
});

on("click", "[data-copy]", async (button) => {
  const code = button.parentElement.querySelector("code");
  try {
    await navigator.clipboard.writeText(code.textContent);
    toast("Copied");
  } catch {
    // Browsers allow the clipboard only over https and on localhost.
    getSelection().selectAllChildren(code);
    toast("Selected. Copy it with the keyboard.");
  }
});

on("change", "[data-load-into]", async (input) => {
  const [file] = input.files;
  const field = document.getElementById(input.dataset.loadInto);
  try {
    field.value = new TextDecoder("utf-8", { fatal: true }).decode(await file.arrayBuffer());
    field.dispatchEvent(new Event("input", { bubbles: true }));
  } catch {
    toast(`${file.name} is not UTF-8 text. Save it as UTF-8 and try again.`);
  }
  input.value = "";
});

// A setting with data-when is shown, and sent, only while its peers have those values.
on("input", "[data-peer]", ({ form }) => {
  const valueOf = (key) => {
    const setting = form.querySelector(`[data-key="${CSS.escape(key)}"]:enabled`);
    const field = setting?.querySelector("[data-peer]:is(:not([type=radio]), :checked)");
    return field ? field.value.trim() || setting.dataset.fallback : null;
  };
  for (const setting of form.querySelectorAll("[data-when]")) {
    const wanted = Object.entries(JSON.parse(setting.dataset.when));
    if (wanted.some(([key]) => valueOf(key) === null)) continue; // the browser never sees a secret
    setting.hidden = setting.disabled = wanted.some(([key, text]) => valueOf(key) !== text);
  }
});

on("click", "[data-choose]", (button) => {
  const field = document.getElementById(button.dataset.choose);
  field.value = button.value;
  field.dispatchEvent(new Event("input", { bubbles: true }));
});

// Adds an empty copy of the last row with data-repeats.
on("click", "[data-add-row]", (button) => {
  const last = [...button.closest("fieldset").querySelectorAll("[data-repeats]")].at(-1);
  const row = last.cloneNode(true);
  for (const field of row.querySelectorAll("input, textarea")) field.value = "";
  last.after(row);
  row.querySelector("input").focus();
});

on("click", "[data-replace]", ({ parentElement: row }) => {
  for (const part of row.querySelectorAll("[data-replaced]")) part.hidden = true;
  row.querySelector("textarea").hidden = false;
  row.querySelector("textarea").focus();
});

// A form with data-confirm asks that question first. It captures, to come before htmx.
document.addEventListener(
  "submit",
  (event) => {
    const { target: form, submitter } = event;
    const question = submitter?.dataset.confirm ?? form.dataset.confirm;
    if (!question || form.confirmed) return;
    event.preventDefault();
    event.stopPropagation();
    const dialog = document.getElementById("confirm");
    dialog.querySelector("p").textContent = question;
    dialog.querySelector("[value=yes]").textContent = submitter?.textContent ?? "Confirm";
    dialog.returnValue = "";
    dialog.onclose = () => {
      form.confirmed = dialog.returnValue === "yes";
      if (form.confirmed) form.requestSubmit(submitter);
      form.confirmed = false;
    };
    dialog.showModal();
  },
  { capture: true },
);

// A browser shows the reply to the last click, but a new secret is only in the reply to the first.
const SENDING_MS = 5000;
on("submit", "form[method=post]", (form, event) => {
  if (event.defaultPrevented) return;
  if (form.sentAt > Date.now() - SENDING_MS) event.preventDefault();
  else form.sentAt = Date.now();
});

// On a narrow screen a table's rows are stacked, and each cell says what its column was.
function labelCells() {
  for (const table of document.querySelectorAll(".scroll > table:not(.side-by-side):has(thead)")) {
    const heads = [...table.tHead.rows[0].cells];
    for (const cell of table.querySelectorAll("tbody td")) {
      const head = heads[cell.cellIndex];
      if (head && !head.querySelector(".visually-hidden")) cell.dataset.label = head.textContent;
    }
    table.classList.add("stacks");
  }
}
labelCells();
document.addEventListener("htmx:afterSettle", labelCells);

// On a narrow screen a list of links scrolls sideways, and the current one may be past its edge.
for (const nav of document.querySelectorAll("nav")) {
  const link = nav.querySelector("[aria-current]:not([data-default])")?.getBoundingClientRect();
  const box = nav.getBoundingClientRect();
  if (link) nav.scrollLeft += link.x + link.width / 2 - (box.x + box.width / 2);
}

document.addEventListener("htmx:responseError", ({ detail: { xhr } }) => {
  const isOurs = xhr.getResponseHeader("Content-Type")?.startsWith("text/plain");
  toast(isOurs ? xhr.responseText : `The Hub answered with status ${xhr.status}.`);
});
document.addEventListener("htmx:sendError", () => toast("The Hub cannot be reached."));
