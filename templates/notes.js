// Defects noted at a line. Each is kept as it is typed.
const rowsOf = (task) => $$(".diff > [data-line]", task).filter((row) => row.textContent.trim());
const lineAtHead = (row) => Number(row.dataset.head ?? row.dataset.line);
const spotOf = (task, row) => ({ line: row ? lineAtHead(row) : Number(task.dataset.line), code: row?.textContent ?? "", start: Number(task.dataset.line) });

// By its code, since the place may have moved in a page that was made later.
function rowOf(note, task) {
  const line = note.line + (note.start ? task.dataset.line - note.start : 0);
  const rows = rowsOf(task).filter((row) => row.textContent === note.code);
  return rows.sort((a, b) => Math.abs(lineAtHead(a) - line) - Math.abs(lineAtHead(b) - line))[0];
}

function lineOf(note) {
  const row = taskOf.has(note.key) && rowOf(note, taskOf.get(note.key));
  return row ? lineAtHead(row) : note.line;
}

const keepNote = (note) => store.set(`note:${note.id}`, note.text.trim() && JSON.stringify(note));
const newNote = (values) => ({ text: "", ...values, id: `${Date.now()}-${Math.random().toString(36).slice(2)}` });

function place(box, note, task) {
  const row = rowOf(note, task);
  if (row) row.after(box);
  else $(".ending", task).before(box);
}

function editor(note, task) {
  const rows = rowsOf(task);
  const label = (row) => `${row.matches(".del") ? "Deleted line" : "Line"} ${row.dataset.line}: ${row.textContent.trim().slice(0, 60)}`;
  const lines = element("select", { ariaLabel: "Its line" }, ...["No single line", ...rows.map(label)].map((each) => new Option(each)));
  const text = element("textarea", { value: note.text, placeholder: "What is wrong here? It is kept as you type.", ariaLabel: "The defect", maxLength: 2000 });
  const remove = element("button", {}, "Delete");
  const box = element("div", { className: "noted own" }, text, lines, remove);
  box.dataset.id = note.id;
  lines.selectedIndex = 1 + rows.indexOf(rowOf(note, task));

  function change(values) {
    keepNote(Object.assign(note, values));
    refresh();
  }
  text.addEventListener("input", () => {
    if (!note.text) noteSway(task);
    change({ text: text.value });
  });
  text.addEventListener("keydown", ({ key }) => {
    if (key !== "Escape") return;
    task.focus({ preventScroll: true });
    if (!text.value.trim()) box.remove();
  });
  lines.addEventListener("change", () => {
    change(spotOf(task, rows[lines.selectedIndex - 1]));
    place(box, note, task);
    lines.focus();
  });
  remove.addEventListener("click", () => {
    task.focus({ preventScroll: true });
    box.remove();
    change({ text: "" });
  });
  place(box, note, task);
  return text;
}

function addNote(task, row) {
  $("details", task).open = true;
  for (const text of $$(".noted textarea", task)) if (!text.value.trim()) text.parentNode.remove();
  editor(newNote({ key: task.id, path: task.dataset.path, ...spotOf(task, row) }), task).focus();
}

// The note that is being typed stays as it is. The others may have changed in another tab.
function showInCode(notes) {
  const typing = document.activeElement.closest(".noted.own");
  for (const box of $$(".noted")) if (box !== typing) box.remove();
  for (const { reader, note } of notes) {
    const task = taskOf.get(note.key);
    if (task && reader !== me) place(element("div", { className: "noted" }, element("b", {}, reader.name), note.text), note, task);
    else if (task && note.id !== typing?.dataset.id) editor(note, task);
  }
}

function showList(notes) {
  function item({ reader, note, line }) {
    const where = element("code", {}, `${note.path}:${line}`);
    const words = [" ", element("b", {}, `${reader.name || "You"}: `), note.text];
    if (taskOf.has(note.key)) return element("li", {}, element("a", { href: `#${note.key}` }, where), ...words);
    const remove = element("button", { hidden: reader !== me }, "Delete");
    remove.addEventListener("click", () => {
      keepNote({ ...note, text: "" });
      refresh();
    });
    return element("li", {}, where, ...words, element("span", { className: "muted" }, " Its place has changed, or is not on this page. "), remove);
  }
  $("#noted").hidden = !notes.length;
  $("#noted h2").textContent = `${counted(notes.length, "note")} of defects`;
  $("#noted ul").replaceChildren(...notes.map(item));
}

function showNotes() {
  const shown = store.get("sees-others") ? [me, ...others()] : [me];
  const notes = shown.flatMap((reader) => reader.notes.map((note) => ({ reader, note, line: lineOf(note) })));
  notes.sort((a, b) => a.note.path.localeCompare(b.note.path) || a.line - b.line);
  showInCode(notes);
  showList(notes);
  for (const mark of $$(".defects")) mark.remove();
  for (const [key, own] of Map.groupBy(notes, ({ note }) => note.key)) {
    if (taskOf.has(key)) $(".marks", taskOf.get(key)).after(element("span", { className: "mark defects" }, counted(own.length, "note")));
  }
}

work.classList.add("notable");
work.addEventListener("click", ({ target, clientX }) => {
  const task = target.closest(".task");
  if (target.matches(".add-note")) addNote(task);
  if (!target.matches(".diff > [data-line]")) return;
  const isOnNumber = clientX < target.getBoundingClientRect().left + parseFloat(getComputedStyle(target).paddingLeft);
  const isNotBelow = (row) => row === target || row.compareDocumentPosition(target) & Node.DOCUMENT_POSITION_FOLLOWING;
  if (isOnNumber) addNote(task, rowsOf(task).findLast(isNotBelow));
});
watchers.push(showNotes);
