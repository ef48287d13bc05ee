// Asking the Hub for parts of a page, at a pace that it can bear.

const PAUSE_MS = 250;
let lastTrouble = "";

/** The elements of a fragment. While the Hub cannot give it, there are none and the page says so. */
export async function fetchParts(url) {
  const template = document.createElement("template");
  let trouble = "";
  try {
    const reply = await fetch(url, { headers: { "HX-Request": "true" } });
    if (reply.headers.has("HX-Redirect")) trouble = "You are signed out.";
    else if (!reply.ok) trouble = `The Hub answered with status ${reply.status}.`;
    else template.innerHTML = await reply.text();
  } catch {
    trouble = "The Hub cannot be reached.";
  }
  if (trouble !== lastTrouble) {
    document.getElementById("toast").textContent = trouble && `${trouble} This page may be behind.`;
  }
  lastTrouble = trouble;
  return [...template.content.children];
}

/** `work`, such that any number of calls while it is busy come to one more, after a pause. */
export function paced(work) {
  let isBusy = false;
  let isWanted = false;
  return async () => {
    isWanted = true;
    if (isBusy) return;
    isBusy = true;
    try {
      while (isWanted) {
        isWanted = false;
        await work();
        await new Promise((done) => setTimeout(done, PAUSE_MS));
      }
    } finally {
      isBusy = false;
    }
  };
}
