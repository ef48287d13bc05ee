// A run's log: searching it, reading back, and following its end while the reader is there.

import { fetchParts, paced } from "./fetching.js";

const MOST_FOLLOWED = 3000; // lines, past which a log that is being followed forgets its start
const box = document.getElementById("log-lines");
const form = document.getElementById("log-search");

const filters = () => new URLSearchParams(new FormData(form)).toString();
const isAtEnd = () => box.scrollHeight - box.scrollTop - box.clientHeight < 8;
const toEnd = () => (box.scrollTop = box.scrollHeight);
let shown = "q=&phase=";
let upto = box?.firstElementChild.dataset.upto;

async function fetchLines(query, span) {
  const [lines] = await fetchParts(`${form.action}?${query}&${new URLSearchParams(span)}`);
  return lines;
}

export const catchUpLog = paced(async () => {
  if (!box) return;
  const query = filters();
  const isFull = isAtEnd() && box.getElementsByTagName("p").length > MOST_FOLLOWED;
  const isAfresh = query !== shown || isFull;
  const lines = await fetchLines(query, isAfresh ? {} : { after: upto });
  if (!lines || (query === shown && isFull && !isAtEnd())) return;
  const follows = isAfresh || isAtEnd();
  if (isAfresh) box.replaceChildren();
  if (lines.hasChildNodes()) box.append(lines);
  if (follows) toEnd();
  [shown, upto] = [query, lines.dataset.upto];
});

async function showEarlier(button) {
  button.disabled = true;
  const lines = await fetchLines(shown, { ...button.dataset });
  button.disabled = false;
  if (!lines || !button.isConnected) return;
  const first = button.nextElementSibling;
  const top = first.getBoundingClientRect().top;
  button.replaceWith(lines);
  box.scrollTop += first.getBoundingClientRect().top - top;
  box.focus({ preventScroll: true });
}

if (box) {
  toEnd();
  document.getElementById("log").addEventListener("input", catchUpLog);
  form.addEventListener("submit", (event) => event.preventDefault());
  box.addEventListener("click", ({ target }) => target.dataset.before && showEarlier(target));
}
