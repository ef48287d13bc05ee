// Changing part of a page in place, so that focus, selections, scroll and typing all survive.

const KEPT = "form, [data-keep]";
const TYPED_IN = "textarea, input[type=text], select[name^='inputs.']";

const idOf = (node) => node.getAttribute?.("id"); // a form's `id` property may be one of its fields
const isAlike = (one, other) => one.nodeName === other.nodeName && idOf(one) === idOf(other);

/** Make `old` like `fresh`. Nodes are paired by id, or without one, in order. */
export function morph(old, fresh) {
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.data !== fresh.data) old.data = fresh.data;
    return;
  }
  // Whether a <details> is open is the reader's choice.
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    if (name === "open" || old.getAttribute(name) === fresh.getAttribute(name)) continue;
    if (fresh.hasAttribute(name)) old.setAttribute(name, fresh.getAttribute(name));
    else old.removeAttribute(name);
  }
  if (old.matches(KEPT)) return;

  let next = old.firstChild;
  for (const wanted of [...fresh.childNodes]) {
    const partner = partnerOf(wanted, next);
    if (!partner) {
      old.insertBefore(wanted, next);
      continue;
    }
    while (next !== partner) next = drop(next);
    morph(partner, wanted);
    next = partner.nextSibling;
  }
  while (next) next = drop(next);
}

/** A node without an id never looks past one that has one, which would then be dropped. */
function partnerOf(wanted, from) {
  for (let node = from; node; node = node.nextSibling) {
    if (isAlike(node, wanted)) return node;
    if (!idOf(wanted) && (idOf(node) || wanted.nodeType !== Node.ELEMENT_NODE)) break;
  }
  return null;
}

/** Remove a node and give the next. One that holds typing or a refusal stays, marked as stale. */
function drop(node) {
  const next = node.nextSibling;
  const fields = node.querySelectorAll?.(TYPED_IN) ?? [];
  if ([...fields].some((field) => field.value) || node.querySelector?.("[role=alert]")) {
    node.classList.add("stale");
  } else {
    node.remove();
  }
  return next;
}
