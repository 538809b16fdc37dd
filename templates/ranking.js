// A listing shows its first rows and offers the rest, so that thousands stay quick to sort.
// Returns a function that sets which rows it lists.
function paginate(listing) {
  const body = listing.querySelector("tbody");
  const more = Object.assign(document.createElement("button"), { className: "more" });
  const page = Number(listing.dataset.rows);
  let limit = page;
  let wanted = () => true;

  function show() {
    let count = 0;
    for (const row of body.rows) row.hidden = !wanted(row) || ++count > limit;
    more.hidden = count <= limit;
    more.textContent = `Show more (${(count - limit).toLocaleString("en")} left)`;
  }
  more.addEventListener("click", () => {
    limit *= 4;
    show();
  });
  body.addEventListener("sorted", show);
  listing.append(more);
  show();
  return (test) => {
    [wanted, limit] = [test, page];
    show();
  };
}

for (const listing of document.querySelectorAll(".listing")) {
  const list = paginate(listing);
  const filter = listing.querySelector("#filter");
  if (!filter) continue;
  filter.addEventListener("input", () => {
    const text = filter.value.trim().toLowerCase();
    list((row) => row.cells[1].dataset.sort.toLowerCase().includes(text));
  });
  for (const tile of document.querySelectorAll(".map button")) {
    tile.addEventListener("click", () => {
      filter.value = tile.dataset.folder;
      list((row) => row.dataset.folder === tile.dataset.folder);
      listing.scrollIntoView();
    });
  }
}
