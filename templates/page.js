function sortBy(header) {
  const body = header.closest("table").tBodies[0];
  const numeric = header.classList.contains("number");
  const current = header.getAttribute("aria-sort");
  const descending = current ? current === "ascending" : numeric;
  for (const other of header.parentNode.cells) other.removeAttribute("aria-sort");
  header.setAttribute("aria-sort", descending ? "descending" : "ascending");

  const rows = [...body.rows].map((row) => {
    const cell = row.cells[header.cellIndex];
    const text = cell.dataset.sort ?? cell.textContent.trim();
    return { row, key: numeric ? parseFloat(text.replace(/[,~<>]/g, "")) || 0 : text };
  });
  const compare = numeric ? (a, b) => a - b : new Intl.Collator("en", { numeric: true }).compare;
  rows.sort((a, b) => (descending ? -1 : 1) * compare(a.key, b.key));
  // Emptied first: moving thousands of rows within a live table takes quadratic time.
  body.replaceChildren();
  for (const { row } of rows) body.append(row);
  body.dispatchEvent(new Event("sorted"));
}

for (const header of document.querySelectorAll("table.sortable thead th")) {
  const button = document.createElement("button");
  button.append(...header.childNodes);
  button.addEventListener("click", () => sortBy(header));
  header.append(button);
}
