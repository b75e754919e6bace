// A table's rows, as packing.py stores them: which ones a filter keeps, and in what order.
"use strict";

// A residue with any chain, as in "HIS 57 A"; or else any word.
const TERM = /\b[a-z]{1,3} -?\d+[a-z]?(?: [a-z\d](?:-\d+)?)?(?=[ ,]|$)|[^ ]*[^ ,]/gi;

async function unpack(text) {
  const characters = atob(text);
  const bytes = new Uint8Array(characters.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = characters.charCodeAt(at);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).json();
}

function textOf(column, row) {
  return column.texts[column.codes[row]] ?? "";
}

// Numbers match whole, so that "HIS 56" finds neither HIS 156 nor a probability of 0.956.
function patternsOf(filter) {
  const tidy = filter.replace(/[\s()]+/g, " ").replace(/\bEC[ :]*(?=\d\.)/gi, "");
  return (tidy.match(TERM) ?? []).map((term) => {
    const literal = term.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
    if (term.includes(" ")) return `\\b${literal}(?!\\d)`;
    if (/^\d[\d.]*$/.test(term)) return `(?<![\\d.])0*${literal}${/\d$/.test(term) ? "(?!\\d)" : ""}`;
    const [, name, number] = term.match(/^([a-z]{3})(\d+)$/i) ?? [];
    return name ? `${literal}|\\b${name} ${number}(?!\\d)` : literal;
  });
}

// The rows in which each term of the filter is in some column.
function filtered(rows, columns, filter) {
  for (const pattern of patternsOf(filter)) {
    const expression = new RegExp(pattern, "i");
    const found = columns
      .map(({ texts, codes }) => ({ codes, hits: texts.map((text) => expression.test(text)) }))
      .filter(({ hits }) => hits.includes(true));
    rows = rows.filter((row) => found.some(({ codes, hits }) => codes[row] >= 0 && hits[codes[row]]));
  }
  return rows;
}

// Empty cells come last in both directions, and ties keep the order that the page was made in.
function sorted(column, isAscending) {
  column.places ??= placesOf(column);
  const sign = isAscending ? 1 : -1;
  const keys = column.codes.map((code) => (code < 0 ? column.texts.length : sign * column.places[code]));
  return [...keys.keys()].sort((a, b) => keys[a] - keys[b]);
}

function placesOf({ texts, isNumber }) {
  const order = [...texts.keys()];
  const { compare } = new Intl.Collator("en", { numeric: true });
  if (!isNumber) order.sort((a, b) => compare(texts[a], texts[b]));
  const places = new Int32Array(texts.length);
  order.forEach((code, place) => (places[code] = place));
  return places;
}
