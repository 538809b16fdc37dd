// Ticks by mouse and by keyboard. One gesture never ticks two places.
const DOUBLE_CLICK = { milliseconds: 500, pixels: 12 };
const isShown = (task) => task.checkVisibility();
let current;

function tick(task, isDone) {
  store.set(task.id, isDone && "done");
  if (isDone) noteSway(task);
  if (isDone && $("details", task).open) {
    $("details", task).open = false;
    task.scrollIntoView({ block: "nearest" });
  }
  if (view().at === task.id) history.replaceState(null, "", addressOf({}));
  refresh();
}

function move(from, step) {
  const at = tasks.indexOf(from);
  const onward = step > 0 ? tasks.slice(at + 1) : tasks.slice(0, at).reverse();
  const more = step > 0 && from.parentNode.nextElementSibling;
  if (more && !more.hidden && !onward.some((task) => task.parentNode === from.parentNode && isShown(task))) more.click();
  const next = onward.find(isShown);
  if (next) $("summary", next).focus();
}

function finish(task) {
  tick(task, true);
  move(task, 1);
}

work.addEventListener("focusin", ({ target }) => {
  if (!target.closest(".task")) return;
  current?.classList.remove("current");
  current = target.closest(".task");
  current.classList.add("current");
});
work.addEventListener("change", ({ target }) => target.matches(".task > input") && tick(target.parentNode, target.checked));
work.addEventListener("click", ({ target }) => target.matches(".finish") && finish(target.closest(".task")));

// The first click may slide another place under the pointer. A double tap can count as two single ones.
let lastClick;
function dropSecondClick(event) {
  if (!event.detail) return;
  const { target, clientX, clientY, timeStamp } = event;
  const isOnNewThing =
    lastClick &&
    target !== lastClick.target &&
    timeStamp - lastClick.timeStamp < DOUBLE_CLICK.milliseconds &&
    Math.hypot(clientX - lastClick.clientX, clientY - lastClick.clientY) < DOUBLE_CLICK.pixels;
  if (event.detail > 1 ? target.closest(".task, #noted") : isOnNewThing && target.matches(".task > input, .task button")) {
    event.preventDefault();
    event.stopPropagation();
  } else {
    lastClick = { target, clientX, clientY, timeStamp };
  }
}
document.addEventListener("click", dropSecondClick, true);

function isOnScreen(task) {
  const { top, bottom } = task.getBoundingClientRect();
  return bottom > $("#progress").getBoundingClientRect().bottom && top < innerHeight;
}

let lastKey;
document.addEventListener("keydown", (event) => {
  const { key, target, timeStamp } = event;
  const isTwice = event.repeat || (lastKey?.key === key && timeStamp - lastKey.timeStamp < DOUBLE_CLICK.milliseconds);
  lastKey = event;
  const isTyping = target.matches("textarea, input:not([type=checkbox])");
  if (event.ctrlKey || event.metaKey || event.altKey || isTyping || !["j", "k", "x", "n"].includes(key)) return;
  event.preventDefault();
  if (!current || !isShown(current) || !isOnScreen(current)) {
    // With no place in sight, a key only picks the first that is.
    const first = tasks.find(isOnScreen) ?? tasks.find(isShown);
    if (first) $("summary", first).focus();
  } else if (key === "j" || key === "k") {
    move(current, key === "j" ? 1 : -1);
  } else if (key === "n") {
    $(".add-note", current)?.click();
  } else if (!isTwice) {
    if (me.read.has(current.id)) tick(current, false);
    else finish(current);
  }
});
