// Who is reading, saving their file, and everyone's progress from the files that were loaded.
const names = $$("#steps .name");

function become(name) {
  store.set("name", name.trim());
  refresh();
  const member = names.find((button) => personOf(button.textContent) === me.person);
  if (names.length) go({ person: member?.textContent ?? "", change: "" });
}

function save() {
  if (!me.person) {
    $("#status").textContent = "First say who you are.";
    (names[0] ?? $("#reader")).focus();
    return;
  }
  const what = `${counted(me.read.size, "tick")} and ${counted(me.notes.length, "note")}`;
  $("#status").textContent = `Saved ${what} as ${download(myFile())}. Send it to whoever leads the release.`;
}

async function load(chosen) {
  const file = await readProgress(chosen);
  const key = `file:${personOf(file.reader)}`;
  if (store.get(key) && Date.parse(JSON.parse(store.get(key)).saved) > Date.parse(file.saved)) {
    throw new Error(`a later file of ${file.reader} is loaded already.`);
  }
  store.set(key, JSON.stringify(file));
  const lost = file.read.filter((tick) => !taskOf.has(tick.key)).length;
  const doubts = [
    file.release.head === release.head ? "" : ` It is from another state of this release, ${rangeOf(file.release)}.`,
    lost ? ` Left out: ${counted(lost, "tick")} of code that is not on this page.` : "",
  ].join("");
  return element("li", { className: doubts ? "warn" : "muted" }, `Loaded ${chosen.name}.${doubts}`);
}

async function loadAll(files) {
  const results = [];
  for (const chosen of files) {
    results.push(await load(chosen).catch(({ message }) => element("li", { className: "warn" }, `${chosen.name} was not loaded: ${message}`)));
  }
  $("#loaded").replaceChildren(...results);
  $("#chosen-files").value = "";
  $("#team").open = true;
  refresh();
}

// For a reader who goes on in another browser. It only adds to what is here.
function carryOn(file) {
  for (const { key } of file.read) if (taskOf.has(key)) store.set(key, "done");
  for (const { key, path, line, code, text } of file.defects) {
    const isHere = me.notes.some((note) => note.key === key && note.code === code && note.text.trim() === text);
    if (!isHere) keepNote(newNote({ key, path, line, code, text }));
  }
  if (file.independent === false) store.set("swayed", "yes");
  store.set(`file:${personOf(file.reader)}`, "");
  become(file.reader);
}

function personRow([person, name]) {
  const reader = readers.get(person);
  const share = listed.filter((task) => assigned.get(task).includes(person));
  const own = share.length || names.some((button) => personOf(button.textContent) === person) ? share : listed;
  const read = tasks.filter((task) => reader?.read.has(task.id));
  const done = read.filter((task) => own.includes(task)).length;
  const count = `${done} of ${own.length}${read.length > done ? `, and ${read.length - done} more` : ""}`;
  const when = (file) => new Date(file.saved).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
  const saved = [reader === me ? "in this browser" : reader ? when(reader.file) : "no file yet"];
  if (reader?.file && (!me.hasBegun || reader === me)) {
    saved.push(element("button", { className: "link", title: `Go on reading as ${name}, from this file`, onclick: () => carryOn(reader.file) }, "This is me"));
  }
  return element(
    "tr",
    {},
    element("td", {}, name || "You"),
    element("td", {}, element("progress", { value: done / (own.length || 1) }), count),
    element("td", { className: "number" }, reader ? reader.notes.length : ""),
    element("td", { className: "muted" }, ...saved),
  );
}

function showReaders(task) {
  const read = new Map(whoRead(task).map((reader) => [personOf(reader.name), reader]));
  for (const mark of $$("summary > .person", task)) mark.classList.toggle("has-read", read.has(personOf(mark.textContent)));
  const helpers = [...read].filter(([person, reader]) => reader !== me && !assigned.get(task).includes(person));
  $(".marks", task).replaceChildren(...helpers.flatMap(([, { name }]) => [element("span", { className: "mark has-read" }, name), " "]));
}

function showTeam() {
  const people = new Map(names.map(({ textContent }) => [personOf(textContent), textContent]));
  const isMember = people.has(me.person);
  for (const [person, { name }] of readers) if (!people.has(person)) people.set(person, name);
  $("#people").hidden = !people.size;
  $("#people tbody").replaceChildren(...[...people].map(personRow));
  tasks.forEach(showReaders);

  for (const button of names) button.ariaPressed = personOf(button.textContent) === me.person;
  if (document.activeElement !== $("#reader")) $("#reader").value = isMember ? "" : me.name;
  const done = listed.filter(isRead);
  const notes = (some) => some.reduce((sum, reader) => sum + reader.notes.length, 0);
  $("#team-total").textContent = others().length
    ? `${done.length} of ${listed.length} done${covering(done)}, with ${counted(notes([...readers.values()]), "note")} of defects`
    : "For the lead: load the readers' files here";
  $("#others-notes").hidden = !notes(others());
  $("#others-notes button").textContent = `${store.get("sees-others") ? "Hide" : "Show"} the ${counted(notes(others()), "note")} of others`;
  $("#status").textContent = "";
}

for (const button of names) button.addEventListener("click", () => become(button.textContent));
$("#reader").addEventListener("input", ({ target }) => {
  store.set("name", target.value.trim());
  refresh();
});
$("#reader").addEventListener("keydown", ({ key, target }) => key === "Enter" && become(target.value));
$("#save").addEventListener("click", save);
$("#load").addEventListener("click", () => $("#chosen-files").click());
$("#chosen-files").addEventListener("change", ({ target }) => loadAll([...target.files]));
document.addEventListener("dragover", (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
document.addEventListener("drop", (event) => {
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  loadAll([...event.dataTransfer.files]).then(() => $("#team").scrollIntoView());
});
$("#others-notes button").addEventListener("click", () => {
  store.set("sees-others", store.get("sees-others") ? "" : "yes");
  refresh();
  if (store.get("sees-others")) go({ at: "noted" });
});
$("#start-over").addEventListener("click", () => {
  if (!confirm("Clear all ticks, notes and loaded files of this release from this browser? Saved files stay as they are.")) return;
  for (const name of [...store.values.keys()]) store.set(name, "");
  $("#loaded").replaceChildren();
  become("");
});

watchers.push(showTeam);
refresh();
$("#team").open = others().length > 0;
