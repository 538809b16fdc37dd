// A listing shows its first rows and offers the rest, so that thousands stay quick to sort.
// Returns a function that sets which rows it lists, and says how many those are.
function paginate(body, page, last) {
  const more = Object.assign(document.createElement("button"), { className: "more" });
  let limit = page;
  let wanted, at;

  function show() {
    let count = 0;
    for (const row of body.children) {
      const isLinked = row.id && row.id === at;
      const isListed = wanted(row) && ++count <= limit;
      row.classList.toggle("later", !isListed && !isLinked);
    }
    more.hidden = count <= limit;
    more.textContent = `Show more (${(count - limit).toLocaleString("en")} left)`;
    body.classList.add("paged");
    return count;
  }
  more.addEventListener("click", () => {
    limit *= 4;
    show();
  });
  body.addEventListener("sorted", show);
  last.after(more);
  return (test) => {
    [wanted, at] = [test, view().at];
    return show();
  };
}

for (const listing of $$(".listing")) {
  const list = paginate($("tbody", listing), Number(listing.dataset.rows), listing.lastElementChild);
  const filter = $("#filter");
  viewers.push(() => {
    filter.value = view().files ?? "";
    const text = filter.value.trim().toLowerCase();
    const matches = (path) => (text === "./" ? !path.includes("/") : path.toLowerCase().includes(text));
    $("#no-file").hidden = list((row) => matches(row.cells[1].dataset.sort)) > 0;
  });
  filter.addEventListener("input", () => go({ files: filter.value }, "replaceState"));
  for (const tile of $$(".map button")) {
    tile.addEventListener("click", () => go({ files: tile.dataset.folder, at: "files" }));
  }
}
