// The filter, the order and the ticks of a whole tree. The view is kept in the address.
function startTree(tree) {
  const $ = (selector) => document.querySelector(selector);
  const [form, list, more] = [$("#view"), $("#files"), $("#show-more")];
  const files = [...list.children];
  const places = [...list.querySelectorAll("li")];
  const boxes = [...list.querySelectorAll("input")];
  const number = (count) => count.toLocaleString("en");
  const page = Number(tree.dataset.rows);
  let limit = page;

  const ORDERS = {
    past: (a, b) => b.dataset.past - a.dataset.past,
    density: (a, b) => b.dataset.density - a.dataset.density,
    path: (a, b) => (a.dataset.path < b.dataset.path ? -1 : 1),
  };
  // As in .gitignore, /src/ is that folder, and /src/* the files directly in it.
  function matches(path, text) {
    if (!text.startsWith("/")) return path.toLowerCase().includes(text.toLowerCase());
    const start = text.slice(1).replace(/\*$/, "");
    return path.startsWith(start) && !(text.endsWith("*") && path.includes("/", start.length));
  }

  function show() {
    const { path = "", order, person } = Object.fromEntries(new FormData(form));
    const theirs = person ? `li[data-readers~="${person}"]` : "li";
    for (const place of places) place.hidden = !place.matches(theirs);
    const isTheirs = (file) => file.querySelector(theirs);
    const chosen = files.filter((file) => matches(file.dataset.path, path.trim()) && isTheirs(file));
    const shown = chosen.sort(ORDERS[order] ?? (() => 0)).slice(0, limit);
    list.replaceChildren(...shown);
    more.hidden = shown.length === chosen.length;
    $("#shown").value = chosen.length ? `Showing ${number(shown.length)} of ${number(chosen.length)}.` : "No file matches.";
    countTicks();
  }
  function showAddress() {
    const view = new URLSearchParams(location.hash.slice(1));
    for (const field of form.elements) field.value = view.get(field.name) ?? "";
    limit = page;
    show();
  }
  const address = () => `#${new URLSearchParams([...new FormData(form)].filter(([, value]) => value))}`;

  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("input", () => {
    history.replaceState(null, "", address());
    limit = page;
    show();
  });
  more.addEventListener("click", () => {
    limit *= 5;
    show();
  });
  const tiles = [...document.querySelectorAll(".map button")];
  for (const tile of tiles) {
    const folder = tile.dataset.folder.replace(/^\.\/$/, "");
    const isOpened = tiles.some((other) => other !== tile && other.dataset.folder.startsWith(folder));
    tile.addEventListener("click", () => {
      form.elements.path.value = `/${folder}${isOpened ? "*" : ""}`;
      history.pushState(null, "", address());
      showAddress();
      form.scrollIntoView({ block: "nearest" });
    });
  }
  $("#to-map")?.addEventListener("click", (event) => {
    event.preventDefault();
    $("#map").scrollIntoView();
  });

  // A key for each tick, so that two tabs never overwrite each other's.
  const keyOf = (box) => `${tree.dataset.store}:${box.dataset.key}`;
  let kept = "Ticks are kept in this browser.";
  function stored(use) {
    try {
      use(localStorage);
    } catch {
      kept = "This browser keeps nothing for this page, so a reload will clear the ticks.";
    }
    countTicks();
  }
  function countTicks() {
    const marked = boxes.filter((box) => "marked" in box.dataset && !box.parentNode.hidden);
    $("#ticked").value = `${number(marked.filter((box) => box.checked).length)} of ${number(marked.length)} done. ${kept}`;
  }
  const restoreTicks = () => stored((store) => boxes.forEach((box) => (box.checked = Boolean(store.getItem(keyOf(box))))));
  list.addEventListener("change", ({ target: box }) =>
    stored((store) => (box.checked ? store.setItem(keyOf(box), "done") : store.removeItem(keyOf(box)))),
  );

  function restore() {
    showAddress();
    restoreTicks();
  }
  addEventListener("storage", restoreTicks);
  addEventListener("hashchange", restore);
  // Browsers put back a form's old state after the scripts have run.
  addEventListener("pageshow", restore);
  restore();
  form.hidden = false;
  list.classList.add("paged");
}

document.querySelectorAll("#tree").forEach(startTree);
