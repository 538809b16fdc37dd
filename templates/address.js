// What the page shows is kept in its address, so that a reload, Back and a link all bring it back.
const $ = (selector, within = document) => within.querySelector(selector);
const $$ = (selector, within = document) => [...within.querySelectorAll(selector)];
const viewers = [];

// #person=ana&at=files. Without a script, links are a bare #files.
function view() {
  const hash = location.hash.slice(1);
  return hash.includes("=") ? Object.fromEntries(new URLSearchParams(hash)) : { at: hash };
}

function addressOf(changes) {
  const values = Object.entries({ ...view(), at: "", ...changes }).filter(([, value]) => value);
  return `#${new URLSearchParams(values)}`;
}

function go(changes, how = "pushState") {
  history[how](null, "", addressOf(changes));
  showView();
}

function showView() {
  for (const show of viewers) show();
  const target = document.getElementById(view().at);
  if (target?.matches(".task")) {
    $("details", target).open = true;
    $("summary", target).focus({ preventScroll: true });
  }
  target?.scrollIntoView();
}

function followAddress() {
  document.addEventListener("click", (event) => {
    const link = event.target.closest('a[href^="#"]');
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go({ at: link.hash.slice(1) });
  });
  addEventListener("hashchange", showView);
  // Browsers put back a form's old state after the scripts have run.
  addEventListener("pageshow", () => viewers.forEach((show) => show()));
  showView();
}
