// Ticks, filters and keys for the flags to check and the places to read.
function startWork(work) {
  const $ = (selector) => work.querySelector(selector);
  const tasks = [...work.querySelectorAll(".task")];
  const box = (task) => task.firstElementChild;
  const lists = [...work.querySelectorAll(".tasks")].map((list) => paginate(list, Number(list.dataset.rows), list));
  const [person, change, hideDone] = [$("#person"), $("#change"), $("#hide-done")];

  // A key for each tick, so that two tabs never overwrite each other's.
  const keyOf = (name) => `${work.dataset.store}:${name}`;
  function stored(use) {
    try {
      return use(localStorage);
    } catch {
      $("#keys").textContent = "This browser keeps nothing for this page, so a reload will clear the ticks.";
      $("#keys").style.display = "block";
    }
  }
  const recall = (name) => stored((store) => store.getItem(keyOf(name)));
  const keep = (name, value) => stored((store) => (value ? store.setItem(keyOf(name), value) : store.removeItem(keyOf(name))));

  const isChosen = (task) =>
    (!person?.value || task.dataset.person === person.value) && (change.hidden || task.dataset.changes.includes(change.value));
  const riskOf = (some) => some.reduce((sum, task) => sum + Number(task.dataset.risk), 0);
  const percent = (share) => (share > 0 && share < 0.01 ? "<1%" : `${Math.round(100 * share)}%`);

  function show(anew) {
    for (const list of lists) list((task) => isChosen(task) && !(hideDone.checked && box(task).checked), anew);
    const chosen = tasks.filter(isChosen);
    const done = chosen.filter((task) => box(task).checked);
    $("progress").value = riskOf(chosen) ? riskOf(done) / riskOf(chosen) : done.length / (chosen.length || 1);
    $("output").textContent =
      `${done.length} of ${chosen.length} done, covering ${percent(riskOf(done))} of the risk. This list holds ${percent(riskOf(chosen))}.`;
  }
  function restore() {
    for (const task of tasks) box(task).checked = Boolean(recall(task.dataset.key));
    show(false);
  }

  work.addEventListener("change", ({ target }) => {
    const task = target.closest(".task");
    if (task) {
      keep(task.dataset.key, target.checked && "done");
      task.querySelector("details").open &&= !target.checked;
    }
    if (target === person) keep("person", person.value && person.selectedOptions[0].text);
    show(!task);
  });
  for (const button of document.querySelectorAll("[data-change]")) {
    button.addEventListener("click", () => {
      Object.assign(change, { hidden: false, value: button.dataset.change, textContent: `Only ${button.dataset.name} \u00d7` });
      if (person) person.value = "";
      show(true);
      work.scrollIntoView();
      change.focus();
    });
  }
  change.addEventListener("click", () => {
    change.hidden = true;
    show(true);
  });

  function move(from, step) {
    const onward = step > 0 ? tasks.slice(tasks.indexOf(from) + 1) : tasks.slice(0, Math.max(0, tasks.indexOf(from))).reverse();
    const more = step > 0 && from?.parentNode.nextElementSibling;
    if (more && !more.hidden && !onward.some((task) => task.parentNode === from.parentNode && !task.hidden)) more.click();
    onward.find((task) => !task.hidden)?.querySelector("summary").focus();
  }
  document.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("select, [type=search]")) return;
    const task = event.target.closest(".task");
    if (event.key === "j" || event.key === "k") move(task, event.key === "j" ? 1 : -1);
    if (event.key === "x" && task) {
      box(task).click();
      if (box(task).checked) move(task, 1);
    }
  });

  $("#progress").hidden = $("#keys").hidden = false;
  if (person) person.value = [...person.options].find((option) => option.text === recall("person"))?.value ?? "";
  addEventListener("storage", restore);
  // Browsers put back a form's old state after the scripts have run.
  addEventListener("pageshow", restore);
  restore();
}

document.querySelectorAll("#work").forEach(startWork);
