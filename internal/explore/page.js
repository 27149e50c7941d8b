"use strict";
const main = document.querySelector("main");
const chooser = document.querySelector("select");
const functions = document.querySelectorAll("template");

// The visible lines, by the instruction that they stem from.
let groups = new Map();
const marked = { lit: null, pinned: null };

function mark(kind, origin) {
  for (const line of main.querySelectorAll("." + kind)) line.classList.remove(kind);
  for (const line of groups.get(origin) ?? []) line.classList.add(kind);
  marked[kind] = origin;
}

// link colours each group of lines that spans columns.
function link() {
  groups = new Map();
  for (const line of main.querySelectorAll("article:not([hidden]) > div")) {
    const origin = line.dataset.origin;
    line.className = "";
    // A negative origin numbers a value, and only the last pass shares the code's numbers.
    if (origin === "0" || (origin < 0 && line.parentNode.nextElementSibling)) continue;
    if (!groups.has(origin)) groups.set(origin, []);
    groups.get(origin).push(line);
  }
  let hue = 0;
  for (const [origin, lines] of groups) {
    if (lines[0].parentNode === lines.at(-1).parentNode) {
      groups.delete(origin);
      continue;
    }
    hue = (hue + 67) % 360;
    for (const line of lines) {
      line.className = "linked";
      line.style.setProperty("--hue", hue);
    }
  }
  mark("pinned", marked.pinned);
}

// reveal scrolls each column but one to the first of the pinned lines.
function reveal(except) {
  for (const stage of main.querySelectorAll("article:not([hidden])")) {
    const line = stage.querySelector(".pinned");
    if (line && stage !== except) stage.scrollTop = line.offsetTop - stage.offsetTop - stage.clientHeight / 3;
  }
}

function showStage(column, shown) {
  const buttons = column.querySelectorAll("button");
  column.querySelectorAll("article").forEach((stage, i) => {
    stage.hidden = stage !== shown;
    buttons[i]?.setAttribute("aria-pressed", stage === shown);
  });
  column.querySelector("p").textContent = shown.dataset.summary;
}

function showFunction() {
  main.replaceChildren(functions[chooser.selectedIndex].content.cloneNode(true));
  for (const column of main.children) {
    const stages = [...column.querySelectorAll("article")];
    for (const stage of stages.length > 1 ? stages : []) {
      const button = column.querySelector("nav").appendChild(document.createElement("button"));
      button.textContent = stage.dataset.name;
      button.onclick = () => { showStage(column, stage); link(); reveal(); };
    }
    showStage(column, stages.at(-1));
  }
  marked.pinned = null;
  link();
}

main.onmouseover = event => {
  const origin = event.target.closest(".linked")?.dataset.origin;
  if (origin !== marked.lit) mark("lit", origin);
};
main.onclick = event => {
  const line = event.target.closest(".linked");
  if (!line) return;
  mark("pinned", line.dataset.origin);
  reveal(line.parentNode);
};
for (const template of functions) chooser.add(new Option(template.dataset.title));
chooser.onchange = showFunction;
showFunction();
