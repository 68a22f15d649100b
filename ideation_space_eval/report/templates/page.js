"use strict";
// Text from the data enters the page only as text nodes.
const byId = (id) => document.getElementById(id);

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children.filter(Boolean));
  return made;
}

for (const tabs of document.querySelectorAll(".tabs")) {
  const buttons = [...tabs.children];
  const panels = tabs.parentElement.querySelectorAll(".panel");
  const choose = (chosen) =>
    buttons.forEach((button, place) => {
      button.setAttribute("aria-pressed", button === chosen);
      panels[place].hidden = button !== chosen;
    });
  for (const button of buttons) button.onclick = () => choose(button);
  choose(buttons[0]);
}

for (const row of document.querySelectorAll("[data-line]")) {
  const line = row.closest(".panel").querySelector(`.${row.dataset.line}`);
  row.onpointerenter = () => line.classList.add("pointed");
  row.onpointerleave = () => line.classList.remove("pointed");
}

function listQueries(data) {
  const PAGE = 15;
  const k = Number(document.querySelector(".controls").dataset.k);
  const papers = data.papers.map(([id, title, year]) => ({ id, title, year }));
  const queries = data.queries.map(([id, dataset, title, nRelevant, rows]) => {
    const pairs = rows.map(([paper, labels, ranks, nPassages, passage, review, reason]) => (
      { ...papers[paper], labels, ranks, nPassages, passage, review, reason }));
    const words = [id, dataset, title, ...pairs.flatMap((pair) => [pair.id, pair.title])].join(" ").toLowerCase();
    return { id, dataset, title, pairs, words, nOmitted: nRelevant - pairs.length };
  });
  let matches = [];

  const rankOf = (pair) => pair.ranks[byId("system").selectedIndex] || Infinity;
  const quote = (source, text) => text && element("blockquote", "", element("span", "muted", `${source}: `), text);

  function showPaper(pair) {
    const rank = rankOf(pair);
    const outcome = rank <= k ? `hit, rank ${rank}` : rank < Infinity ? `miss, rank ${rank}` : "miss";
    const finders = data.systems.filter((_, place) => pair.ranks[place] > 0 && pair.ranks[place] <= k);
    const relations = pair.labels[byId("label-set").value].map((name) => name.replace("_", " to ")).join(", ");
    const facts = [pair.id, pair.year, relations && `relevant for ${relations}`];
    if (k && rank > k) facts.push(`found by ${finders.join(", ") || "no system"}`);
    return element("li", "",
      k && element("span", rank <= k ? "hit" : "miss", outcome),
      element("div", "",
        element("b", "", pair.title || (pair.year ? "Untitled" : "No title in the corpus")),
        element("p", "muted", facts.filter(Boolean).join(" · ")),
        quote(pair.nPassages > 1 ? `Cited in ${pair.nPassages} sentences` : "Cited", pair.passage),
        quote("A review", pair.review),
        quote("The LLM's reason", pair.reason),
        !(pair.passage || pair.review || pair.reason) && element("blockquote", "muted", "No citing or review sentence.")));
  }

  function showQuery({ query, relevant, hits }) {
    const tally = k ? `${hits} of ${relevant.length} found` : `${relevant.length} relevant`;
    const name = element("span", "", query.title, element("small", "", ` ${query.dataset} · ${query.id}`));
    const shown = element("details", "query", element("summary", "", name, element("span", "tally", tally)));
    shown.addEventListener("toggle", () => {
      shown.append(element("ul", "", ...relevant.sort((a, b) => rankOf(a) - rankOf(b) || 0).map(showPaper)));
      if (query.nOmitted) shown.append(element("p", "muted", `${query.nOmitted} more relevant papers are left out here.`));
    }, { once: true });
    return shown;
  }

  function showMore() {
    const list = byId("query-list");
    list.append(...matches.slice(list.children.length, list.children.length + PAGE).map(showQuery));
    byId("more").hidden = list.children.length === matches.length;
  }

  function update() {
    const words = byId("search").value.toLowerCase().split(/\s+/);
    const share = (match) => match.hits / match.relevant.length;
    const found = queries.filter((query) => words.every((word) => query.words.includes(word)));
    matches = found
      .map((query) => {
        const relevant = query.pairs.filter((pair) => Object.hasOwn(pair.labels, byId("label-set").value));
        return { query, relevant, hits: relevant.filter((pair) => rankOf(pair) <= k).length };
      })
      .filter((match) => match.relevant.length)
      .sort((a, b) => byId("order").value * (share(a) - share(b)) || b.relevant.length - a.relevant.length);
    const elsewhere = found.length - matches.length;
    byId("matches").textContent = `${matches.length.toLocaleString("en")} ${matches.length === 1 ? "query" : "queries"}`
      + (elsewhere ? `, and ${elsewhere.toLocaleString("en")} more under other labels` : "");
    byId("query-list").replaceChildren();
    showMore();
  }

  byId("system").append(...data.systems.map((name) => new Option(name)));
  document.querySelector(".controls").oninput = update;
  byId("more").onclick = showMore;
  update();
}

if (byId("query-list")) listQueries(JSON.parse(byId("query-data").textContent));
