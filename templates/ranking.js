// A listing shows its first rows and offers the rest, so that thousands stay quick to sort.
// Returns a function that sets which rows it lists.
function paginate(body, page, last) {
  const more = Object.assign(document.createElement("button"), { className: "more" });
  let limit = page;
  let wanted = () => true;

  function show() {
    let count = 0;
    for (const row of body.children) row.hidden = !wanted(row) || ++count > limit;
    more.hidden = count <= limit;
    more.textContent = `Show more (${(count - limit).toLocaleString("en")} left)`;
  }
  more.addEventListener("click", () => {
    limit *= 4;
    show();
  });
  body.addEventListener("sorted", show);
  last.after(more);
  show();
  body.classList.add("paged");
  return (test, anew = true) => {
    [wanted, limit] = [test, anew ? page : limit];
    show();
  };
}

for (const listing of document.querySelectorAll(".listing")) {
  const list = paginate(listing.querySelector("tbody"), Number(listing.dataset.rows), listing.lastElementChild);
  const filter = listing.querySelector("#filter");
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
