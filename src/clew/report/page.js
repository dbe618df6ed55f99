"use strict";

const box = document.getElementById("filter");
const fold = (text) => text.normalize("NFKC").toLowerCase();
const items = [...document.querySelectorAll("[data-item]")].map((element) => ({
  element,
  text: fold(`${element.dataset.item} ${element.textContent}`),
}));

function filter() {
  const words = fold(box.value).split(/\s+/).filter(Boolean);
  for (const { element, text } of items) {
    element.hidden = !words.every((word) => text.includes(word));
  }
  for (const group of document.querySelectorAll("[data-group]")) {
    group.hidden = !group.querySelector("[data-item]:not([hidden])");
  }
  document.getElementById("nothing").hidden = !words.length || items.some(({ element }) => !element.hidden);
}

box.addEventListener("input", filter);
document.addEventListener("keydown", (event) => {
  if (event.key === "/" && event.target !== box) {
    event.preventDefault();
    box.focus();
  }
});
