// Who has read what: this browser's own ticks and notes, and the files that were loaded into it.
const work = $("#work");
const tasks = $$(".task");
const listed = tasks.filter((task) => task.dataset.kind !== "unlisted");
const taskOf = new Map(tasks.map((task) => [task.id, task]));

// As a record compares names.
const personOf = (name) => name.normalize("NFKC").replace(/\s/g, "").replace(/^@+/, "").toLowerCase();
const assigned = new Map(tasks.map((task) => [task, $$(".person", task).map((mark) => personOf(mark.textContent))]));
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

// Children are nodes or plain text, so nothing that a reader wrote can become markup.
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// Each tick, note and file has a key of its own, so that two tabs never overwrite each other's.
const store = {
  prefix: `${work.dataset.store}:`,
  values: new Map(),
  use(action) {
    try {
      action(localStorage);
    } catch {
      $("#forgetful").hidden = false;
    }
  },
  take(key, value) {
    if (!key?.startsWith(this.prefix)) return;
    if (value) this.values.set(key.slice(this.prefix.length), value);
    else this.values.delete(key.slice(this.prefix.length));
  },
  get(name) {
    return this.values.get(name) ?? "";
  },
  set(name, value) {
    const key = this.prefix + name;
    this.take(key, value);
    this.use((storage) => (value ? storage.setItem(key, value) : storage.removeItem(key)));
  },
  all(kind) {
    const names = [...this.values.keys()].filter((name) => name.startsWith(`${kind}:`));
    return names.sort().map((name) => JSON.parse(this.get(name)));
  },
};
store.use((storage) => Object.entries(storage).forEach(([key, value]) => store.take(key, value)));

// By person: their name, the keys that they have read, and their notes.
let readers, me;
const watchers = [];

function refresh() {
  const entry = (file) => ({ name: file.reader, read: new Set(file.read.map((each) => each.key)), notes: file.defects, file });
  readers = new Map(store.all("file").map((file) => [personOf(file.reader), entry(file)]));
  const read = new Set(tasks.filter((task) => store.get(task.id)).map((task) => task.id));
  me = { name: store.get("name"), read, notes: store.all("note") };
  me.person = personOf(me.name);
  me.hasBegun = read.size + me.notes.length > 0;
  if (me.hasBegun) readers.set(me.person, Object.assign(me, { file: readers.get(me.person)?.file }));
  for (const show of watchers) show();
}

const whoRead = (task) => [...readers.values()].filter((reader) => reader.read.has(task.id));
const isRead = (task) => whoRead(task).length >= Math.max(1, assigned.get(task).length);
const others = () => [...readers.values()].filter((reader) => reader !== me);

// To read a place where another's note shows is no longer to read apart.
function noteSway(task) {
  const isShown = store.get("sees-others") && others().some(({ notes }) => notes.some(({ key }) => key === task.id));
  if (isShown) store.set("swayed", "yes");
}

function covering(some) {
  const share = some.reduce((sum, task) => sum + Number(task.dataset.expected), 0) / (Number(work.dataset.expected) || 1);
  return share ? `, covering ${share < 0.01 ? "<1" : Math.round(100 * share)}% of the risk` : "";
}

addEventListener("storage", ({ key, newValue }) => {
  store.take(key, newValue);
  refresh();
});
refresh();
