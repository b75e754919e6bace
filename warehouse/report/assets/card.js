// What is said of the chosen row. Text only ever becomes text nodes.
"use strict";

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function toned(column, text) {
  if (!Object.hasOwn(column.tones, text)) return text;
  return element("span", { className: `tone ${column.tones[text]}` }, text);
}

// The pieces of `text`, with each id that a database knows as a link to it.
function linked(text, [link, ...others]) {
  if (!link) return [text];
  const pieces = [];
  let end = 0;
  for (const match of text.matchAll(new RegExp(link.pattern, "g"))) {
    const href = link.address.replace("$1", match[1]);
    const site = element("small", {}, link.site);
    pieces.push(...linked(text.slice(end, match.index), others));
    pieces.push(element("a", { href, target: "_blank", rel: "noreferrer" }, match[0], " ", site));
    end = match.index + match[0].length;
  }
  return [...pieces, ...linked(text.slice(end), others)];
}

function fact(column, text) {
  if (Array.isArray(text)) {
    return text.map(([name, about]) => element("p", {}, element("b", {}, name), " ", about));
  }
  return column.links.length ? linked(text, column.links) : [toned(column, text)];
}

function describe(facts, [title, ...columns], row) {
  const lines = columns.flatMap((column) => {
    const text = textOf(column, row);
    return text ? [element("dt", {}, column.heading), element("dd", {}, ...fact(column, text))] : [];
  });
  facts.replaceChildren(
    element("h3", {}, ...fact(title, textOf(title, row))),
    element("dl", { className: "terms" }, ...lines),
  );
}
