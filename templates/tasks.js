// The list of flags and places: its filters, and how much of it is done.
const lists = $$(".tasks").map((list) => [list, paginate(list, Number(list.dataset.rows), list)]);

function showTasks() {
  const { person = "", change, hide, at } = view();
  const narrowed = document.getElementById(`change-${change}`);
  const name = $$("#person option").find(({ value }) => personOf(value) === personOf(person))?.value ?? "";
  const whose = narrowed ? "" : personOf(name);
  const isChosen = (task) =>
    narrowed ? task.dataset.changes.includes(change) : task.dataset.kind !== "unlisted" && (!whose || assigned.get(task).includes(whose));
  // Someone else's share is done by their ticks, and your own list by yours.
  function isDone(task) {
    const theirs = readers.get(whose);
    return theirs && theirs !== me ? theirs.read.has(task.id) : me.read.has(task.id) || (!whose && isRead(task));
  }

  for (const task of tasks) {
    task.firstElementChild.checked = me.read.has(task.id);
    task.classList.toggle("done", isDone(task));
  }
  for (const [list, show] of lists) {
    const isEmpty = !show((task) => isChosen(task) && !(hide && isDone(task))) && !list.contains(taskOf.get(at) ?? null);
    list.parentNode.hidden = isEmpty && list.id === "unlisted";
    list.parentNode.classList.toggle("later", isEmpty);
  }
  for (const each of $$(".narrowed")) each.hidden = each !== narrowed;
  Object.assign($("#change"), { hidden: !narrowed, textContent: `Only ${narrowed?.dataset.name} \u00d7` });
  if ($("#person")) Object.assign($("#person"), { hidden: Boolean(narrowed), value: name });
  $("#hide-done").checked = Boolean(hide);

  const chosen = tasks.filter(isChosen);
  const done = chosen.filter(isDone);
  const count = chosen.length ? `${done.length} of ${chosen.length} done` : "Nothing to read";
  $("#progress progress").value = done.length / (chosen.length || 1);
  // A change has its own share of the risk, which is not the sum of the places that it touched.
  $("#progress output").replaceChildren(count, element("span", {}, narrowed ? "" : covering(done)));
  $("#nothing").hidden = chosen.length > (hide ? done.length : 0);
  $("#nothing").textContent = chosen.length
    ? `All of these are done, and hidden.${$("#save") && me.hasBegun ? " Save your file, and send it." : ""}`
    : `Nothing on the list is for ${name}. Choose Everyone to see it all.`;
}

$("#person")?.addEventListener("change", ({ target }) => go({ person: target.value }));
$("#hide-done").addEventListener("change", ({ target }) => go({ hide: target.checked ? "done" : "" }));
$("#change").addEventListener("click", () => go({ change: "" }));
for (const button of $$("[data-change]")) {
  button.addEventListener("click", () => {
    go({ change: button.dataset.change, at: "work" });
    $("#change").focus();
  });
}
for (const flag of $$("#flags .task")) {
  $(`.diff > :not(.del)[data-line="${flag.dataset.line}"]`, flag)?.classList.add("flagged");
}

// A page that is opened afresh starts with the filters that this browser last chose.
if (!location.hash.includes("=")) {
  const last = { person: store.get("person"), hide: store.get("hide") };
  if (last.person || last.hide) history.replaceState(null, "", addressOf({ ...last, at: view().at }));
}
viewers.push(showTasks, () => ["person", "hide"].forEach((name) => store.set(name, view()[name])));
watchers.push(showTasks);
